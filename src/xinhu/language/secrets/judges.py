"""Whether what follows a lead such as "password=" is a secret, or a variable, a label or a remark."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from xinhu.language.secrets.patterns import knowledge

# A value is judged by its start, so that a refused one costs constant time however long it is.
JUDGED_LENGTH = 200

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
ROW_OF_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,12}|[a-z]?\d{1,4})(?:[-_./]++|$))++")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:[-_/][a-z]+)*|[A-Z]+")
_DIGEST = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_NUMBERED_NAME = re.compile(r"[A-Za-z]+(?:\.[A-Za-z]+)*\d+")
_CHINESE_LABEL = re.compile(r"(?!.*\d{3}).*[\u4e00-\u9fff]")
# An address, a path, a ticket, a version, or a standard with its number.
_NO_PASSWORD = re.compile(
    r"@[\w-]{1,63}\.[a-z]{2}|/.{0,80}/|^[a-z]{1,5}-[\d-]{1,40}$|^v?\d{1,4}\.\d|^(?:oauth|auth|python|node|ipv|http|utf|win|log)\d{1,2}[a-z]?$",
    re.IGNORECASE,
)
_PIN = re.compile(r"(?<![a-z])pin(?![a-z])|密[码碼]", re.IGNORECASE)
_LINE_END = re.compile(r"[ \t]{0,8}(?:$|[\r\n\#，。；]|\\n)")


@dataclass(frozen=True, slots=True)
class Value:
    """What follows a lead, without its quotes."""

    text: str
    start: int
    end: int
    quoted: bool


Judge = Callable[[re.Match[str], Value], bool]


def value_at(text: str, start: int, limit: int) -> Value | None:
    found = _VALUE.match(text, start, limit)
    if not found:
        return None
    if not found["bare"]:
        group = "quoted" if found["quoted"] else "bracketed"
        return Value(found[group], *found.span(group), quoted=True)
    bare = found["bare"]
    # A full stop or a closing bracket at the end belongs to the sentence or the code around the value.
    unopened = "".join(closing for opening, closing in ("()", "[]", "{}", "<>") if opening not in bare)
    bare = bare.rstrip(".:?" + unopened)
    if found[0].startswith("**"):
        bare = bare.removesuffix("**")
    return Value(bare, found.start("bare"), found.start("bare") + len(bare), quoted=False)


def is_stand_in(value: str) -> bool:
    known = knowledge()
    return value.lower().rstrip("!") in known.words["ordinary"] or bool(known.placeholder.match(value))


def _is_literal(_lead: re.Match[str], value: Value) -> bool:
    """Whether a value is the thing itself, rather than a path, a label or code that fetches it."""
    known = knowledge()
    if known.reference.match(value.text):
        return False
    if not value.quoted:
        return not known.code.match(value.text)
    words = value.text.lower().split()
    is_label = len(words) > 1 and sum(word in known.words["ordinary"] for word in words) * 3 >= len(words)
    return not is_label and not _CHINESE_LABEL.match(value.text)


def _looks_random(value: str, shortest: int) -> bool:
    if len(value) < shortest or not set(value).isdisjoint(" *<>") or ROW_OF_WORDS.fullmatch(value):
        return False
    if any(map(str.isdigit, value)):
        return any(map(str.isalpha, value)) or len(value) >= 12
    return len(value) >= 20 and (value.islower() or sum(map(str.isupper, value)) * 4 >= len(value))


def _is_secret_setting(lead: re.Match[str], value: Value) -> bool:
    """Judge `name = value` by how strongly the name promises a secret."""
    words = knowledge().words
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


def _is_assigned_secret(lead: re.Match[str], value: Value) -> bool:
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
    if knowledge().inflected.match(value.text):
        return False
    if lead["link"].isspace():
        return True
    return ("=" not in lead["link"] or lead["name"].isupper()) and bool(_LINE_END.match(lead.string, value.end))


def _is_spoken_password(lead: re.Match[str], value: Value) -> bool:
    # In code "password1" and "john.smith99" would be variables, but nobody says that a password is one.
    if len(value.text) < 4 or not (_is_literal(lead, value) or _is_numbered_name(value.text)):
        return False
    if "pin" in lead[0].lower().split():
        return any(map(str.isdigit, value.text))
    if value.quoted:
        return True
    if knowledge().inflected.match(value.text):
        return False
    if not _PLAIN_WORD.fullmatch(value.text):
        return True
    # "my password is swordfish" ends there, while a remark about the password goes on.
    return bool(knowledge().clause_end.match(lead.string, value.end))


def _is_numbered_name(value: str) -> bool:
    return bool(_NUMBERED_NAME.fullmatch(value)) and not knowledge().reference.match(value)


def _is_unannounced_password(lead: re.Match[str], value: Value) -> bool:
    """With no verb or colon before it, only a value with digits passes, and no version or commit."""
    text = value.text
    if len(text) < 6 or not text[0].isalnum() or not any(map(str.isdigit, text)) or not _is_literal(lead, value):
        return False
    is_commit = len(text) in {7, 40} and not text.isdigit() and _DIGEST.fullmatch(text)
    is_pinning = lead[0].lower().strip() == "pin" and not text.isdigit()
    return not (is_commit or is_pinning or ROW_OF_WORDS.fullmatch(text))


def is_unmistakable(lead: re.Match[str], value: Value) -> bool:
    """Where a name, a path or a version could stand as well, only what people make passwords of."""
    text = value.text
    if not _is_literal(lead, value) and not (text.isalnum() and _is_numbered_name(text)):
        return False
    if _NO_PASSWORD.search(text):
        return False
    if text.isdigit():
        return len(text) >= 6 or (len(text) >= 4 and bool(_PIN.search(lead.string, value.end, value.end + 30)))
    has_sign = not set(text.rstrip("!*")).isdisjoint("!@#$%^&*")
    is_mixed = any(map(str.isalpha, text)) and (has_sign or any(map(str.isdigit, text)))
    return len(text) >= 6 and is_mixed and not ROW_OF_WORDS.fullmatch(text)


def is_whole_answer(lead: re.Match[str], value: Value) -> bool:
    """A message of one word that answers a request for a password is one, unless it is a plain word."""
    is_all = not lead.string[value.end :].strip(" \r\n.。\"'`”」吧")
    is_word = _PLAIN_WORD.fullmatch(value.text.rstrip("!")) or "'" in value.text
    return is_all and len(value.text) >= 4 and _is_literal(lead, value) and (value.quoted or not is_word)


def _is_spoken_token(lead: re.Match[str], value: Value) -> bool:
    if not _is_literal(lead, value):
        return False
    # A bare "key" is as often a cache's or a table's, and a noun with nothing after it announces nothing.
    if lead["name"].lower() == "key" or lead[0].strip() == lead["name"]:
        is_token_shaped = value.text.replace("-", "").replace("_", "").isalnum()
        return is_token_shaped and _looks_random(value.text, 20) and not _DIGEST.fullmatch(value.text)
    return _looks_random(value.text, 6)


JUDGES: dict[str, Judge] = {
    "literal": _is_literal,
    "setting": _is_secret_setting,
    "password": _is_spoken_password,
    "unannounced": _is_unannounced_password,
    "unmistakable": is_unmistakable,
    "token": _is_spoken_token,
}
