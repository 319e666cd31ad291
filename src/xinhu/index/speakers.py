"""Numbers for speakers. One who has no name goes by the number of their role."""

from collections import defaultdict

from xinhu.language.names import short_forms

WRITTEN, USER, ASSISTANT, TOOL = ROLES = range(4)


class Speakers:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.by_form: dict[str, set[int]] = defaultdict(set)
        """By each lower-case form of a name."""
        self.by_prefix: dict[str, set[int]] = defaultdict(set)
        """By each start of one, as Mel is of Melanie."""

    def number(self, name: str) -> int:
        if (known := self._numbers.get(name)) is not None:
            return known
        number = self._numbers[name] = len(ROLES) + len(self._numbers)
        for form in short_forms(name):
            self.by_form[form].add(number)
            for length in range(1, min(len(form), 6)):
                self.by_prefix[form[:length]].add(number)
        return number
