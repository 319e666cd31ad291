"""A brain for desktop pets, and the heartbeat. Nothing here runs unless a pet or the dashboard is watching."""
