"""Other programs' files, a module for each format."""
