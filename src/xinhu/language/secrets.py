"""Cut secrets out of a text before it is stored.

Some secrets give themselves away by their shape, such as a vendor's prefix. The others are known only by what leads
up to them ("DB_PASSWORD=", "密码是"), and there the value is judged as well, because the same words lead up to
variables, types and plain remarks. The patterns and word lists are in `data/secrets.toml`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from xinhu.language.wordlists import load

__all__ = ["PRIVATE", "SECRET", "private_parts", "redact"]

SECRET = "[secret]"
PRIVATE = "[private]"

# A value is judged by its start, so that a refused one costs constant time however long it is.
_JUDGED_LENGTH = 200
_MAX_PASSES = 6

_PRIVATE_TAG = re.compile(r"<(/?)private\s*>", re.IGNORECASE)
_TAG_MENTION = re.compile(r"<private>(?:`| (?:tags?|elements?)\b| ?标签)")
_VALUE = re.compile(
    r"""
    # A quote followed by a space or a bracket closes a string, as in input("Password: ").
    (?:[bru]?(?P<quote>\\?["'`])(?![\s),;+]))
        (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\]))++)(?:(?P=quote)|\Z)
  | [“‘「『](?P<bracketed>[^\n”’」』]{1,200}+)[”’」』]
    # & ; and , belong to a value unless they start the next setting.
  | (?:\\?["'`]|\*\*(?=\w))?
        (?P<bare>(?:
            [!\#-%(-+\--:<-\[\]-_a-~０-９Ａ-Ｚａ-ｚ＠＃]
          | [&;,](?=[!-~])(?![\w .-]{1,32}=|["'&])
          | \\(?![nrt"'])
        )++)
    """,
    re.VERBOSE | re.ASCII,
)
_NAME_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_NAME_SUFFIX = re.compile(r"(?:[_-]?(?:\d+|prod|production|dev|test|staging|live|old|new|base|value))+$", re.IGNORECASE)
_ROW_OF_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,12}|[a-z]?\d{1,4})(?:[-_./]++|$))++")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:[-_/][a-z]+)*|[A-Z]+")
_DIGEST = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_NUMBERED_NAME = re.compile(r"[A-Za-z]+(?:\.[A-Za-z]+)*\d+")
_CHINESE_LABEL = re.compile(r"(?!.*\d{3}).*[\u4e00-\u9fff]")
_LINE_END = re.compile(r"[ \t]{0,8}(?:$|[\r\n\#，。；]|\\n)")

_Span = tuple[int, int]


def redact(text: str, removed: list[str] | None = None) -> str:
    """Replace each secret with `[secret]` and each `<private>` span with `[private]`; leave the rest as it is.

    Takes time linear in the length of the text, and leaves its own output unchanged.
    What is cut is added to `removed`.
    """
    removed = [] if removed is None else removed
    text = _replace(text, _private_spans(text), PRIVATE, removed)
    # A cut can lay bare a secret that was glued to another, so the search runs until it finds nothing.
    for _ in range(_MAX_PASSES):
        cut = _cut_secrets(text, removed)
        if cut == text:
            return text
        text = cut
    # Only a text built for the purpose gets here. More passes would be quadratic, and it still holds secrets.
    return SECRET


@dataclass(frozen=True, slots=True)
class _Value:
    """What follows a lead, without its quotes."""

    text: str
    start: int
    end: int
    quoted: bool


@dataclass(frozen=True, slots=True)
class _Rule:
    cues: tuple[str, ...]
    pattern: re.Pattern[str]
    judge: Callable[[re.Match[str], _Value], bool] | None


@dataclass(frozen=True, slots=True)
class _Knowledge:
    """The data file, compiled."""

    rules: tuple[_Rule, ...]
    cues: frozenset[str]
    vendor_key: re.Pattern[str]
    words: dict[str, frozenset[str]]
    placeholder: re.Pattern[str]
    reference: re.Pattern[str]
    code: re.Pattern[str]
    clause_end: re.Pattern[str]
    inflected: re.Pattern[str]


@cache
def _known() -> _Knowledge:
    data = load("secrets")
    words = {name: frozenset(lists["en"] + lists["zh"]) for name, lists in data["words"].items()}
    judges = {
        "literal": _is_literal,
        "setting": _is_secret_setting,
        "password": _is_spoken_password,
        "unannounced": _is_unannounced_password,
        "token": _is_spoken_token,
    }

    def compiled(pattern: str) -> re.Pattern[str]:
        return re.compile(re.sub(r"@(\w+)@", lambda name: _any_of(words[name[1]]), pattern), re.VERBOSE | re.ASCII)

    rules = [_Rule(tuple(shape["cues"]), compiled(shape["pattern"]), None) for shape in data["shape"]]
    rules += [_Rule(tuple(lead["cues"]), compiled(lead["pattern"]), judges[lead["judge"]]) for lead in data["lead"]]
    # Besides at the start of a word, a key may start after an escaped line break or a percent escape.
    word_start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-D]))"
    return _Knowledge(
        rules=tuple(rules),
        cues=frozenset(cue for rule in rules for cue in rule.cues),
        vendor_key=compiled(f"{word_start}(?:{'|'.join(data['vendors'].values())})"),
        words=words,
        **{name: compiled(pattern) for name, pattern in data["values"].items()},
    )


def _any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words. Latin ones must stand alone; Chinese is written without spaces."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    latin = "|".join(re.escape(word) for word in ordered if word.isascii())
    chinese = "|".join(re.escape(word) for word in ordered if not word.isascii())
    initials = "".join(sorted({word[0] for word in ordered}))
    return f"(?=[{initials}])(?:(?<![a-z])(?:{latin})(?![a-z])|{chinese})"


def _replace(text: str, spans: Iterable[_Span], mark: str, removed: list[str]) -> str:
    """Put one mark in place of each run of overlapping spans, which come in order."""
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += text[position:start], mark
            removed.append(_PRIVATE_TAG.sub("", text[start:end]))
        position = max(position, end)
    return "".join(pieces) + text[position:]


def private_parts(text: str) -> list[str]:
    return [_PRIVATE_TAG.sub(" ", text[start:end]) for start, end in _private_spans(text)]


def _private_spans(text: str) -> Iterator[_Span]:
    depth = start = 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            if not depth:
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth and not _TAG_MENTION.match(text, start):
        yield start, len(text)


def _cut_secrets(text: str, removed: list[str]) -> str:
    known = _known()
    lowered = text.lower()
    cues = {cue for cue in known.cues if cue in lowered}
    rules = [rule for rule in known.rules if not cues.isdisjoint(rule.cues)] if cues else []
    # Shapes go first: they know where a key ends, and a lead would take a commit that is glued to it as well.
    shaped = [span for rule in rules if not rule.judge for span in _shaped_spans(text, rule.pattern)]
    text = _replace(text, sorted([*shaped, *_vendor_spans(text)]), SECRET, removed)
    led = [span for rule in rules if rule.judge for span in _led_spans(text, rule.pattern, rule.judge)]
    return _replace(text, sorted(led), SECRET, removed)


def _vendor_spans(text: str) -> Iterator[_Span]:
    known = _known()
    for key in known.vendor_key.finditer(text):
        start = key[0][:_JUDGED_LENGTH]
        if not (_ROW_OF_WORDS.fullmatch(start) or known.placeholder.match(start)):
            yield key.span()


def _shaped_spans(text: str, shape: re.Pattern[str]) -> Iterator[_Span]:
    group = shape.groupindex.get("secret", 0)
    for found in shape.finditer(text):
        if not group or not _is_stand_in(found[group][:_JUDGED_LENGTH]):
            yield found.span(group)


def _led_spans(text: str, lead: re.Pattern[str], judge: Callable[[re.Match[str], _Value], bool]) -> Iterator[_Span]:
    position = 0
    while found := lead.search(text, position):
        position = found.end()
        value = _value_at(text, position, position + _JUDGED_LENGTH)
        if value and not _is_stand_in(value.text) and judge(found, value):
            whole = _value_at(text, position, len(text)) or value
            yield whole.start, whole.end
            position = whole.end


def _value_at(text: str, start: int, limit: int) -> _Value | None:
    found = _VALUE.match(text, start, limit)
    if not found:
        return None
    if not found["bare"]:
        group = "quoted" if found["quoted"] else "bracketed"
        return _Value(found[group], *found.span(group), quoted=True)
    bare = found["bare"]
    # A full stop or a closing bracket at the end belongs to the sentence or the code around the value.
    unopened = "".join(closing for opening, closing in ("()", "[]", "{}", "<>") if opening not in bare)
    bare = bare.rstrip(".:?" + unopened)
    if found[0].startswith("**"):
        bare = bare.removesuffix("**")
    return _Value(bare, found.start("bare"), found.start("bare") + len(bare), quoted=False)


def _is_stand_in(value: str) -> bool:
    known = _known()
    return value.lower().rstrip("!") in known.words["ordinary"] or bool(known.placeholder.match(value))


def _is_literal(_lead: re.Match[str], value: _Value) -> bool:
    """Whether a value is the thing itself, rather than a path, a label or code that fetches it."""
    known = _known()
    if known.reference.match(value.text):
        return False
    if not value.quoted:
        return not known.code.match(value.text)
    words = value.text.lower().split()
    is_label = len(words) > 1 and sum(word in known.words["ordinary"] for word in words) * 3 >= len(words)
    return not is_label and not _CHINESE_LABEL.match(value.text)


def _looks_random(value: str, shortest: int) -> bool:
    if len(value) < shortest or not set(value).isdisjoint(" *<>") or _ROW_OF_WORDS.fullmatch(value):
        return False
    if any(map(str.isdigit, value)):
        return any(map(str.isalpha, value)) or len(value) >= 12
    return len(value) >= 20 and (value.islower() or sum(map(str.isupper, value)) * 4 >= len(value))


def _is_secret_setting(lead: re.Match[str], value: _Value) -> bool:
    """Judge `name = value` by how strongly the name promises a secret."""
    words = _known().words
    name = lead["name"]
    *_, qualifier, noun = "", "", *(word.lower() for word in _NAME_WORDS.findall(_NAME_SUFFIX.sub("", name)))
    if qualifier in words["public_qualifier"] or not _is_literal(lead, value):
        return False
    # Alone, these are also a test's verdict and a thing confided.
    if not qualifier and noun in {"pass", "secret"} and not value.quoted:
        return not _PLAIN_WORD.fullmatch(value.text) and len(value.text) >= 6
    if noun in words["password_name"] or noun.endswith(("password", "passwd", "secret", "apikey", "secretkey")):
        return _is_assigned_secret(lead, value)
    if noun in {"key", "token"} and qualifier in words["secret_qualifier"]:
        return len(value.text) >= 6 and _is_assigned_secret(lead, value)
    if noun.endswith("token") or noun in {"auth", "authorization", "credential", "credentials", "appkey", "accesskey"}:
        return _looks_random(value.text, 6)
    return noun == "key" and name.isupper() and _looks_random(value.text, 16) and not _DIGEST.fullmatch(value.text)


def _is_assigned_secret(lead: re.Match[str], value: _Value) -> bool:
    """A bare word may be a variable or the start of a remark, so the syntax around it decides."""
    if value.quoted:
        return True
    if len(value.text) < 3:
        return False
    if not _PLAIN_WORD.fullmatch(value.text):
        return True
    if lead["link"] == "=":
        is_argument = lead.string.startswith((",", ")"), value.end)
        return not is_argument and value.text.lower() != lead["name"].lower()
    if _known().inflected.match(value.text):
        return False
    if lead["link"].isspace():
        return True
    return ("=" not in lead["link"] or lead["name"].isupper()) and bool(_LINE_END.match(lead.string, value.end))


def _is_spoken_password(lead: re.Match[str], value: _Value) -> bool:
    # In code "password1" and "john.smith99" would be variables, but nobody says that a password is one.
    if len(value.text) < 4 or not (_is_literal(lead, value) or _is_numbered_name(value.text)):
        return False
    if "pin" in lead[0].lower().split():
        return any(map(str.isdigit, value.text))
    if value.quoted:
        return True
    if _known().inflected.match(value.text):
        return False
    if not _PLAIN_WORD.fullmatch(value.text):
        return True
    # "my password is swordfish" ends there, while a remark about the password goes on.
    return bool(_known().clause_end.match(lead.string, value.end))


def _is_numbered_name(value: str) -> bool:
    return bool(_NUMBERED_NAME.fullmatch(value)) and not _known().reference.match(value)


def _is_unannounced_password(lead: re.Match[str], value: _Value) -> bool:
    """With no verb or colon before it, only a value with digits passes, and no version or commit."""
    text = value.text
    if len(text) < 6 or not text[0].isalnum() or not any(map(str.isdigit, text)) or not _is_literal(lead, value):
        return False
    is_commit = len(text) in {7, 40} and not text.isdigit() and _DIGEST.fullmatch(text)
    is_pinning = lead[0].lower().strip() == "pin" and not text.isdigit()
    return not (is_commit or is_pinning or _ROW_OF_WORDS.fullmatch(text))


def _is_spoken_token(lead: re.Match[str], value: _Value) -> bool:
    if not _is_literal(lead, value):
        return False
    # A bare "key" is as often a cache's or a table's, and a noun with nothing after it announces nothing.
    if lead["name"].lower() == "key" or lead[0].strip() == lead["name"]:
        is_token_shaped = value.text.replace("-", "").replace("_", "").isalnum()
        return is_token_shaped and _looks_random(value.text, 20) and not _DIGEST.fullmatch(value.text)
    return _looks_random(value.text, 6)
