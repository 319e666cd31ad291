"""The days that a Chinese or English text speaks of."""

from xinhu.language.dates.mentions import asks_when, mentions_time
from xinhu.language.dates.periods import Period, find_periods

__all__ = ["Period", "asks_when", "find_periods", "mentions_time"]
