"""What the dashboard shows. Every surface can ask for the same."""

from xinhu.operations.dashboard import brain, household, opening, pictures, turns

__all__ = ["brain", "household", "opening", "pictures", "turns"]
