"""A memory, or a day of messages, as Markdown with YAML front matter."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from pathlib import Path, PurePath
from typing import Any, get_args

import yaml
from pydantic import TypeAdapter, ValidationError

from xinhu.errors import InputError
from xinhu.memory.writing import Draft
from xinhu.settings import describe_invalid
from xinhu.store.directory import Workspace
from xinhu.store.records import Record, pack_details
from xinhu.store.tables import GLOBAL
from xinhu.values import MAX_TEXT_CHARS, STANDING_KINDS, Details, JournalKind, Kind, require_aware, require_choice

DAY = "messages"
"""The `kind` in the front matter of a day's file, and the name of their folder."""
_FOLDERS: dict[str, tuple[Kind, ...]] = {
    "rules": (*STANDING_KINDS, "preference"),
    "journal": (*get_args(JournalKind), "episode", "summary"),
    "persona": ("growth",),
}
_LARGEST_FILE, _LONGEST_FRONT, _DEEPEST, _NAME_CHARS = 2**28, 50_000, 20, 32
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^## .*<!-- xinhu (\w+) -->[ \t]*$", re.MULTILINE)
# What an editor or this reader would change: white space at the ends, odd line breaks, and look-alikes of the markup.
_FRAGILE = re.compile(r"\A\s|\s\Z|[\x00-\x08\x0b-\x1f\x85\ufeff]|<(?=!-- xinhu )|&(?=#x[0-9A-F]{4};)")
_ESCAPE = re.compile(r"&#x(?!D[89A-F])([0-9A-F]{4});")
_DETAILS, _TIME = TypeAdapter(Details), TypeAdapter(datetime)
_DETAIL_NAMES = [field.name for field in fields(Details)]


@dataclass(frozen=True, slots=True)
class Page:
    front: dict[str, Any]
    body: str

    def value(self, name: str) -> str:
        return str(self.front.get(name, "")).strip().lower()

    @property
    def text(self) -> str:
        return _unescaped(self.body)

    @property
    def at(self) -> datetime | None:
        try:
            return require_aware(_TIME.validate_python(self.front["at"]), "at") if self.front.get("at") else None
        except ValidationError as error:
            raise InputError("write `at` as in 2027-01-02T09:30:00+08:00") from error

    def draft(self, kind: Kind, is_global: bool) -> Draft:
        """`kind` holds where the front matter names none."""
        named: Any = self.value("kind") or kind
        require_choice(named, Kind, "kind")
        if named == "message" or not self.text.strip():
            raise InputError("it has no text" if named != "message" else "a message cannot be written by hand")
        given = {name: self.front[name] for name in _DETAIL_NAMES if self.front.get(name)}
        if isinstance(given.get("triggers"), str):
            given["triggers"] = [given["triggers"]]
        try:
            details = _DETAILS.validate_python(given)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from error
        return Draft(self.text, named, "global" if is_global else "workspace", details=details)

    def messages(self) -> dict[str, str]:
        """A day's texts, by id."""
        _, *parts = _HEADING.split(self.body)
        return dict(zip(parts[::2], map(_unescaped, parts[1::2]), strict=True))


def read(path: Path) -> Page:
    """The message of its error continues a sentence that names the file."""
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"it is larger than {_LARGEST_FILE // 2**20} MB")
    content = path.read_bytes()
    try:
        text = re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        raise InputError("it is neither UTF-8 nor UTF-16; save it as UTF-8") from error
    if match := _FRONT.match(text):
        return Page(_front(match[1]), text[match.end() :])
    if re.search(r"^[^\S\n]*id: *\w{12}[^\S\n]*$", text[:_LONGEST_FRONT], re.MULTILINE):
        raise InputError("its front matter must come first, between two lines of ---")
    return Page({}, text)


def _front(text: str) -> dict[str, Any]:
    if len(text) > _LONGEST_FRONT:
        raise InputError(f"its front matter is longer than {_LONGEST_FRONT:,} characters")
    try:
        if "*" in text or text.count("[") + text.count("{") > _DEEPEST:
            _require_plain(yaml.scan(text))
        # Every value is read as a string, so that an id of digits, or a title such as "no", stays what it is.
        found = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        line = f" at line {mark.line + 2}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(f"its front matter is not valid YAML{line}; put a value with a colon in quotes") from error
    if not isinstance(found, dict):
        raise InputError("its front matter must be lines of `name: value`")
    return {name.strip().lower(): value for name, value in found.items()}


def _require_plain(tokens: Iterable[Any]) -> None:
    """An alias can multiply a value, and each open bracket slows the scanner at every later token."""
    depth = 0
    for token in tokens:
        depth += (token.id in ("[", "{")) - (token.id in ("]", "}"))
        if isinstance(token, yaml.AliasToken):
            raise InputError("its front matter has an alias; put a value that starts with * in quotes")
        if depth > _DEEPEST:
            raise InputError(f"its front matter is nested more than {_DEEPEST} deep")


def _escaped(text: str) -> str:
    return _FRAGILE.sub(lambda match: f"&#x{ord(match[0]):04X};", text)


def _unescaped(body: str) -> str:
    if len(text := _ESCAPE.sub(lambda match: chr(int(match[1], 16)), body.strip())) > MAX_TEXT_CHARS:
        raise InputError(f"a text may have at most {MAX_TEXT_CHARS:,} characters")
    return text


class _Dumper(yaml.SafeDumper):  # type: ignore[misc]
    def represent_str(self, data: str) -> Any:
        # Only double quotes keep every sort of line break.
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(datetime, lambda dumper, moment: dumper.represent_str(moment.isoformat()))


def _page(front: dict[str, Any], body: str) -> str:
    given = {name: value for name, value in front.items() if value}
    return f"---\n{yaml.dump(given, None, _Dumper, allow_unicode=True, sort_keys=False, width=2**20)}---\n{body}\n"


def version_of(text: str, kind: Kind, details: Details) -> str:
    """Of all that an edit can change."""
    return hashlib.sha256(json.dumps([text, kind, pack_details(details)], sort_keys=True).encode()).hexdigest()[:8]


def of_memory(record: Record) -> str:
    front = {"id": record.id, "kind": record.kind, "at": record.moment, "author": record.author}
    front |= {"state": record.state if record.state != "active" else None, **(record.details or {})}
    front |= {"superseded_by": record.superseded_by, "disputed_by": record.disputed_by}
    front |= {"source": record.ref and f"{record.session}#{record.ref}"}
    return _page(front | {"version": version_of(record.text, record.kind, record.extra)}, _escaped(record.text))


def start_of_day(day: date) -> str:
    return _page({"kind": DAY, "date": day}, "")


def of_messages(said: Iterable[Record]) -> str:
    def heading(item: Record) -> str:
        state = f" ({item.state})" if item.state != "active" else ""
        words = f"{item.moment:%H:%M} {item.speaker or item.role}{state} · {item.session}#{item.ref}"
        return f"## {' '.join(words.split())} <!-- xinhu {item.id} -->"

    return "".join(f"{heading(item)}\n\n{_escaped(item.text)}\n\n" for item in said)


def _slug(text: str) -> str:
    """Only letters and digits, which every file system and Obsidian's links allow."""
    return "-".join(re.findall(r"[^\W_]+", text[:200]))[:_NAME_CHARS].strip("-")


def folders_of(workspaces: Sequence[Workspace]) -> dict[int, str]:
    """A name that ends in an id is unique, and no device of Windows."""
    names = {item.key: re.split(r"[\\/]", item.paths[0])[-1] if item.paths else "" for item in workspaces}
    return {GLOBAL: "global"} | {item.key: _slug_with(names[item.key], item.id) for item in workspaces}


def _slug_with(words: str, id: str) -> str:
    return f"{_slug(words)}-{_slug(id)}".lstrip("-")


def path_of(record: Record, folders: dict[int, str]) -> str:
    folder = folders.get(record.workspace_key, "unknown")
    if record.kind == "message":
        return f"{folder}/{DAY}/{record.moment:%Y-%m-%d}.md"
    group = next((name for name, kinds in _FOLDERS.items() if record.kind in kinds), "memories")
    # A digest's words change under its id, and must not linger in a name.
    is_dated = record.is_digest or group == "journal"
    words = f"{record.moment:%Y-%m-%d} {record.kind}" if is_dated else record.extra.title or record.text
    return f"{folder}/{group if record.state == 'active' else record.state}/{_slug_with(words, record.id)}.md"


def workspace_of(path: PurePath, folders: dict[int, str]) -> int | None:
    """Of a page, by the id in its first folder's name alone, since a project that moves gets another name."""
    ending = path.parts[0].rpartition("-")[2] if len(path.parts) > 1 else None
    return next((key for key, folder in folders.items() if folder.rpartition("-")[2] == ending), None)


def kind_in(path: PurePath) -> Kind:
    """Of a new file that names none."""
    return "fact" if path.parent.name == "persona" else _FOLDERS.get(path.parent.name, ("fact",))[0]


def pages_in(folder: Path) -> list[Path]:
    """Editors keep their own files, and their trash, in hidden folders."""
    found = (path for path in folder.rglob("*.[mM][dD]") if path.is_file())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))


def words_of(name: str) -> list[str]:
    """Those of a file's name, among which is the id of its memory."""
    return re.findall(r"[a-z0-9]+", name)
