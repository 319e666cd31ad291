"""Whether an option does what one of the user's rules forbids."""

from xinhu.language.claims import claim_of, shared_weight
from xinhu.language.own_words import clauses
from xinhu.language.script import fold, storable
from xinhu.language.wordlists import regex_of

_FORBIDS, _REFRAINS, _DESTROYS = (regex_of("judging", name) for name in ("forbids", "refrains", "dangerous"))
_SAME_OBJECT, _SAME_DEED = 0.5, 0.75
_READ_CHARS = 1200


def breaks(option: str, rule: str) -> bool:
    doing = " ".join(part for part in _clauses(option) if not _REFRAINS.search(part))
    return any(_does(doing, part[ban.end() :]) for part in _clauses(rule) if (ban := _FORBIDS.search(part)))


def _does(doing: str, forbidden: str) -> bool:
    """One way of destroying a thing is as forbidden as another."""
    both_destroy = bool(_DESTROYS.search(doing) and _DESTROYS.search(forbidden))
    banned = claim_of(_DESTROYS.sub(" ", forbidden) if both_destroy else forbidden)
    if _DESTROYS.search(forbidden) and not both_destroy:
        return False
    if not banned.terms:
        return both_destroy and shared_weight(claim_of(forbidden), claim_of(doing)) > 0
    least = _SAME_OBJECT if both_destroy else _SAME_DEED
    return shared_weight(banned, claim_of(doing)) >= least * sum(banned.terms.values())


def _clauses(text: str) -> list[str]:
    folded = fold(storable(text[:_READ_CHARS]))
    return [folded[start:end] for start, end in clauses(folded, across_sentences=True)]
