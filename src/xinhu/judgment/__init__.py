"""Choosing among options, with every term of the choice in view."""
