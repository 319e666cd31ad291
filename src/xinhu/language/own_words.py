"""The part of a message that its sender says in earnest and in their own voice, cut into sentences and clauses."""

import re
from itertools import pairwise

from xinhu.language.passages import Span, sentences
from xinhu.language.script import CJK
from xinhu.language.wordlists import regex_of

# Stands where someone else's words were cut, so that no quote can reach across them.
GAP = "\0"
# Fenced code, block quotes, markup, lines of a log, headings, and long quotations.
_SOMEONE_ELSES = re.compile(
    r"""```.*?(?:```|\Z) | ^[ \t]*+>[^\n]* | <(\w+)[^<>\n]*>.*?(?:</\1>|\Z)
    | ^\W{0,3}(?:[\dT:.,/\ -]{8,30}\W{0,3})?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|TODO|NOTE)\b[^\n]*
    | ^\#{1,6}\ .* | ^[ \t]*+(?://|/\*|\#\ |--\ )[^\n]*
    | "[^"\n]{16,}+" | “[^“”]{8,}+” | 「[^「」]{8,}+」""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_HANDS_OVER, _POINTS_AT_TEXT, _INTRODUCES_OWN, _TITLE, _LINE_OF_A_RECORD = (
    regex_of("quotes", name) for name in ("hands_over", "points_at_text", "introduces_own", "title", "line_of_a_record")
)
_PAUSE = re.compile(
    rf"""[,;](?=\s|[{CJK}]) | [，；] | \s[-–—]{{1,2}}\s | —+ | (?<=[{CJK}])[\ ,](?=[{CJK}])
    | \ (?=(?:and|so|but|btw|also)
           \ (?:i|i'm|im|i've|we|my|please|never|always|don'?t|do\ not|from\ now|what|how|can|could|is|that)\b)
    | \ (?=(?:btw|from\ now\ on\ \w+))""",
    re.VERBOSE | re.IGNORECASE,
)
# People seldom type more than this, so the rest of a longer message is taken for pasted.
_LONGEST_TYPED = 1200


def own_sentences(message: str) -> list[str]:
    if len(message) > _LONGEST_TYPED:
        message = message[:_LONGEST_TYPED].partition("\n")[0]
    if (handover := _HANDS_OVER.search(message)) and not _INTRODUCES_OWN.search(message[: handover.end()][-80:]):
        # The sentence that introduces it is already about the other text.
        message = message[: max(start for start, _ in sentences(message) if start <= handover.start())]
    message = _without_pasted_lines(message)
    own = _SOMEONE_ELSES.sub(f"\n{GAP}\n", message)
    return [own[start:end] for start, end in sentences(own)]


def _without_pasted_lines(message: str) -> str:
    lines = [line for line in message.splitlines() if line.strip()]
    if len(lines) < 2 or _INTRODUCES_OWN.search(lines[0]):
        return message
    if _POINTS_AT_TEXT.search(lines[-1]):
        return lines[-1]
    if _POINTS_AT_TEXT.search(lines[0]) or lines[0].rstrip().endswith((":", "：")):
        return lines[0]
    is_titled = len(lines) > 2 and _TITLE.fullmatch(lines[0].strip())
    return "" if is_titled or sum(bool(_LINE_OF_A_RECORD.match(line)) for line in lines) > 1 else message


def clauses(sentence: str, *, across_sentences: bool = False) -> list[Span]:
    """Spans that cover the sentence without gaps."""
    stops = [end for _, end in sentences(sentence)] if across_sentences else [len(sentence)]
    cuts = sorted([0, *(pause.end() for pause in _PAUSE.finditer(sentence)), *stops])
    return [(start, end) for start, end in pairwise(cuts) if start < end]
