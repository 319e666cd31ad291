"""Bank card numbers, which are told from other long numbers by their check digit or by being called one."""

from collections.abc import Iterator

from xinhu.language.secrets.patterns import knowledge

_LEAD_CHARS = 48


def card_spans(text: str) -> Iterator[tuple[int, int]]:
    known = knowledge()
    for found in known.long_number.finditer(text):
        lead = text[max(found.start() - _LEAD_CHARS, 0) : found.start()]
        groups = found[0].replace("-", " ").split()
        # An expiry date or a security code may follow the fourth group.
        readings = "".join(groups), "".join(groups[:4])
        if known.called_a_card.search(lead) or (any(map(_is_card, readings)) and not known.called_an_id.search(lead)):
            yield found.span()


def _is_card(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return bool(knowledge().card.fullmatch(digits)) and sum(each // 10 + each % 10 for each in doubled) % 10 == 0
