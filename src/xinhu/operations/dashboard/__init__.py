"""What the dashboard shows. Every surface can ask for the same."""
