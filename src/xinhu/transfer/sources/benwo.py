"""benwo (本我): a core of Markdown files for each persona, and a register of where each is present."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from xinhu.errors import InputError
from xinhu.memory.retention import HALF_LIFE_PER_STABILITY
from xinhu.transfer.sources.neutral import Card, Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import Label, Moment, Reading, Row, Words, json_of, paragraphs, text_of
from xinhu.values import Kind, Outcome

NAME = "benwo"
_REGISTER, _FOUNDATION = "在场.json", "人格/底子.md"
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")
_JOTTING = re.compile(r"^- (\d\d:\d\d) (.*?\S)(?:[^\S\n]*\u3000〔[^〔〕]*〕)?\s*$", re.MULTILINE)
_KINDS: dict[str, Kind] = {
    "事件": "event",
    "约定": "promise",
    "愿望": "wish",
    "要求": "rule",
    "脾性": "trait",
    "计划": "plan",
    "预期": "expectation",
}
_OUTCOMES: dict[str, Outcome] = {"已完成": "done", "作罢": "dropped", "已内化": "internalised"}
_WRITINGS: dict[str, Kind] = {"日记": "diary", "自述": "narration", "认识/经历": "event"}
_NEW_STRENGTH, _HALF_LIFE_PER_IMPORTANCE = 40, 14


class _Register(Row):
    personas: dict[str, str] = Field({})
    workspaces: dict[str, str] = Field({})


class _Page(Row):
    id: str = ""
    body: str = ""
    name: str = Field("", alias="名")
    aliases: Words = Field([], alias="别名")
    kind: Label = Field("", alias="类型")
    strength: float = Field(_NEW_STRENGTH, alias="强度")
    importance: float = Field(3, alias="重要度")
    at: Moment = Field(None, alias="首次")
    settled: Moment = Field(None, alias="上次")
    uses: int = Field(0, alias="提起")
    state: Label = Field("active", alias="状态")
    successor: str = Field("", alias="被取代")
    until: Moment = Field(None, alias="有效到")
    planned: Moment = Field(None, alias="计划")
    statement: str = Field("", alias="陈述")
    confirmed: Moment = Field(None, alias="上次确认")
    triggers: Words = Field([], alias="触发")
    resident: bool = Field(False, alias="常驻")
    applied: int = Field(0, alias="用到")
    last_applied: Moment = Field(None, alias="最后用")

    @property
    def superseded_by(self) -> str | None:
        return self.successor if self.state == "被取代" else None


class _Jotting(Row):
    text: str
    time: Moment = None
    hhmm: str = "00:00"
    name: str = Field("", alias="名")


class _Dated(Row):
    at: Moment


def recognises(path: Path) -> bool:
    return (path / _REGISTER).is_file() or (path / _FOUNDATION).is_file()


def read(path: Path, reading: Reading) -> Iterator[Item]:
    if (path / _FOUNDATION).is_file():
        yield _card(path, path.name)
        yield Notes(list(_notes(path, reading)))
        return
    register = reading.row(_Register, json_of(path / _REGISTER, {}), path / _REGISTER) or _Register()
    for name, core in _cores(path, register, reading).items():
        yield _card(core, name)
        present = [folder for folder, persona in register.workspaces.items() if persona == name]
        is_alone = len(present) == 1
        # It was present only where it was claimed. A mind of its own is the one way to share it among just those.
        yield Notes(
            list(_notes(core, reading)),
            project=present[0] if is_alone else None,
            everywhere=not is_alone,
            mind=None if is_alone else name,
        )


def _cores(folder: Path, register: _Register, reading: Reading) -> dict[str, Path]:
    """The register has whole paths, which are wrong once the folder has been copied from another machine."""
    nearby = {file.parents[1].name: file.parents[1] for file in sorted(folder.rglob(_FOUNDATION))}
    cores = {}
    for name, place in register.personas.items():
        near = nearby.pop(re.split(r"[\\/]", place.rstrip("\\/"))[-1], None)
        if ((core := near or folder / place) / _FOUNDATION).is_file():
            cores[name] = core
        else:
            reading.skip(f"benwo's persona {name}: there is no core at {place}")
    return nearby | cores


def _card(core: Path, name: str) -> Card:
    files = (core / part for part in (_FOUNDATION, "人格/可改层.md", "人格/画像.md"))
    return Card(f"benwo-{name}", paragraphs(*(_split(text_of(file))["body"] for file in files if file.is_file())))


def _notes(core: Path, reading: Reading) -> Iterator[Note]:
    for file, page in _pages(core / "记忆/长期", reading):
        yield _memory(page, file, reading)
    for file, page in _pages(core / "认识/自我", reading):
        at, text = page.at or reading.saved_at(file), page.statement or page.body
        note = Note(ref=page.id or file.stem, text=text, at=at, kind="insight", title=page.name, used_at=page.confirmed)
        note.doubted, note.superseded_by = page.state == "弱化", page.superseded_by
        yield note
    for file, page in _pages(core / "经验", reading):
        title, at = page.name or file.stem, page.at or reading.saved_at(file)
        note = Note(ref=ref_of(file.parent.name, title), text=page.body, at=at, kind="skill", title=title)
        note.cues, note.resident, note.uses, note.used_at = (
            page.triggers,
            page.resident,
            page.applied,
            page.last_applied,
        )
        yield note
    for folder, kind in _WRITINGS.items():
        for file, page in _pages(core / folder, reading):
            yield Note(ref=ref_of(folder, file.stem, page.body), text=page.body, at=_day(file, reading), kind=kind)
    yield from _jottings(core / "记忆/今天", reading)
    reading.skip("benwo's summaries of the last session", len(list((core / "记忆/上次").glob("*.md"))))


def _memory(page: _Page, file: Path, reading: Reading) -> Note:
    seen, _, why = page.body.partition("为什么值得记：")
    kind, level = _KINDS.get(page.kind or file.parent.name, "fact"), min(max(page.importance, 1), 5)
    outcome = _OUTCOMES.get(page.state)
    return Note(
        ref=page.id or file.stem,
        text=seen.strip().removeprefix("看见了什么：") or page.name,
        at=page.at or reading.saved_at(file),
        kind=kind,
        title=page.name,
        why=why,
        cues=page.aliases,
        due=page.planned,
        importance=level / 5,
        # A memory that was stronger than a new one lasts longer in that measure.
        stability=_HALF_LIFE_PER_IMPORTANCE * level / HALF_LIFE_PER_STABILITY * page.strength / _NEW_STRENGTH,
        uses=page.uses,
        used_at=page.settled,
        superseded_by=page.superseded_by,
        outcome="kept" if (kind, outcome) == ("promise", "done") else outcome,
        sunk=page.state == "dormant" or bool(outcome or (page.until and (datetime.now(UTC) - page.until).days > 0)),
    )


def _jottings(folder: Path, reading: Reading) -> Iterator[Note]:
    for stem in sorted({file.stem for file in folder.glob("*") if file.suffix in (".md", ".jsonl")}):
        if (file := folder / f"{stem}.jsonl").exists():
            rows = reading.lines(_Jotting, file)
        else:
            lines = _JOTTING.findall(text_of(file := folder / f"{stem}.md"))
            rows = reading.rows(_Jotting, [{"hhmm": hhmm, "text": text} for hhmm, text in lines], file)
        for row in rows:
            at = row.time or _day(file, reading, row.hhmm)
            yield Note(ref=ref_of(stem, row.text), text=row.text, at=at, kind="event", title=row.name, importance=0.3)


def _day(file: Path, reading: Reading, clock: str = "00:00") -> datetime:
    date = _DATE.search(file.stem)
    dated = date and reading.row(_Dated, {"at": f"{date[0]}{'' if date[1] else '-01'}T{clock}"}, f"the date of {file}")
    return (dated.at if dated else None) or reading.saved_at(file)


def _pages(folder: Path, reading: Reading) -> Iterator[tuple[Path, _Page]]:
    for file in sorted(folder.rglob("[!.]*.md")):
        try:
            if page := reading.row(_Page, _split(text_of(file)), file):
                yield file, page
        except InputError as error:
            reading.skip(str(error))


def _split(text: str) -> dict[str, Any]:
    """Its front matter only looks like YAML: a value is whatever follows the first colon."""
    if not (page := _FRONT.fullmatch(text)):
        return {"body": text}
    fields: dict[str, Any] = {}
    for name, _, value in (line.partition(":") for line in page[1].split("\n")):
        value = value.strip()
        is_list = name.strip() in ("别名", "触发") and value[:1] + value[-1:] == "[]"
        fields[name] = [word.strip() for word in value[1:-1].split(",")] if is_list else value
    return fields | {"body": page[2].strip()}
