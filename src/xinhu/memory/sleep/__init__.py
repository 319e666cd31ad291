"""Consolidation, off the turn's path."""
