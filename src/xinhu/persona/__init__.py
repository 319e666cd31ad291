"""Who the mind is."""
