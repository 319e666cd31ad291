"""Notice when a person asks that a turn not be remembered. The phrases are in `data/off_record.toml`."""

import re
from functools import cache

from xinhu.language.wordlists import load

__all__ = ["asks_off_record"]

# A phrase in code or in quotes is mentioned, not meant. An unclosed fence runs to the end, as in Markdown.
_MENTION = re.compile(
    r"""
    (?P<fence>```|~~~)(?s:.*?)(?:(?P=fence)|\Z)
  | `[^`\n]*+`
  | "[^"\n]*+" | “[^“”]*+” | 「[^「」]*+」 | 『[^『』]*+』 | 《[^《》]*+》
  | (?<![a-z0-9])'(?:[^'\n]|(?<=[a-z])'(?=[a-z])){1,300}+'
  | ^[ ]{0,3}>.*
  | (?:^|[ \t])(?:\#|//)[ ].*
    """,
    re.VERBOSE | re.MULTILINE,
)
_CLAUSE_BREAK = re.compile(r"\.(?![a-z_])|[\n,;:!?()\[\]*~…—–，。；：！？、（）【】～\U0001f300-\U0001faff]|\s-+\s")
_APOSTROPHES = str.maketrans("‘’", "''")


def asks_off_record(text: str) -> bool:
    """Whether a user's message asks that this turn not be remembered. In doubt it does not."""
    text = text.lower()
    if not _has_cue(text):
        return False
    # A mention leaves a word behind, so that `don't save this "draft"` does not end at "this".
    spoken = _MENTION.sub(" quotation ", text.translate(_APOSTROPHES))
    clauses = (" ".join(clause.split()) for clause in _CLAUSE_BREAK.split(spoken) if _has_cue(clause))
    return any(map(_any_of("requests").search, clauses)) or _any_of("announcements").search(spoken) is not None


def _has_cue(text: str) -> bool:
    return any(cue in text for cue in load("off_record")["cues"])


@cache
def _any_of(table: str) -> re.Pattern[str]:
    data = load("off_record")
    pattern = "|".join(data[table]["en"] + data[table]["zh"])
    return re.compile(re.sub(r"@(\w+)@", lambda name: data["parts"][name[1]], pattern), re.VERBOSE)
