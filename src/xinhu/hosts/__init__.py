"""Installing into agent hosts, and finding or starting the service for them."""
