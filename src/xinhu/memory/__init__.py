"""What may be stored, and how it leaves again."""
