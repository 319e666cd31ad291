"""Whether a text speaks of time at all, and whether it asks about it."""

from xinhu.language.dates.periods import names_a_date
from xinhu.language.dates.surroundings import shows


def mentions_time(text: str) -> bool:
    """True for any date, and for vague times, durations and times of day."""
    return shows("mentions", text.lower()) or names_a_date(text)


def asks_when(text: str) -> bool:
    """True for a question whose answer is a date, a time or a duration."""
    return shows("asks_when", text.strip().lower())
