"""The rules of both languages. Importing a module registers its rules; chart.py explains their notation."""

from xinhu.language.dates.grammar import named, parts, ranges, relative

__all__ = ["named", "parts", "ranges", "relative"]
