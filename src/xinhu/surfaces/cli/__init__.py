"""The `xinhu` command."""
