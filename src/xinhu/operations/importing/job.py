"""One run of `import`, and what it reports."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from xinhu.errors import InputError
from xinhu.operations.registry import Call
from xinhu.values import Scope

if TYPE_CHECKING:
    from xinhu.store.feed import View

_MOST_IDS = 20


@dataclass(slots=True)
class Landing:
    """Where what a source added went. With no `workspace` it is global."""

    source: str
    mind: str
    workspace: str | None
    added: int


@dataclass(frozen=True, slots=True)
class Found:
    source: str
    path: str
    command: str


@dataclass(slots=True)
class Imported:
    added: int = 0
    updated: int = 0
    """Edited, superseded or removed in the source since the last import."""
    widened: int = 0
    """Brought by an earlier import, and now made global."""
    erased: int = 0
    """Held by the home until now, and erased because the export had erased them."""
    already_there: int = 0
    not_kept: int = 0
    """Empty, off the record, or erased earlier."""
    unchanged_files: int = 0
    unit: str = ""
    """What was counted."""
    in_force: int = 0
    """Rules and profile facts that now hold."""
    waiting: int = 0
    cards: list[str] = field(default_factory=list)
    landings: list[Landing] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)
    dry_run: bool = False
    found: list[Found] | None = None
    """Only when no path was given."""


@dataclass(frozen=True, slots=True)
class Job:
    """What every source is given. `path` is the one that the person named."""

    call: Call
    path: Path
    zone: tzinfo | None
    scope: Scope | None
    result: Imported

    @property
    def dry_run(self) -> bool:
        return self.result.dry_run

    def counts(self, unit: Literal["messages", "memories"]) -> None:
        self.result.unit = unit if self.result.unit in ("", unit) else "messages and memories"

    def landed(self, source: str, mind: str, workspace: str | None, added: int) -> None:
        for landing in self.result.landings:
            if (landing.source, landing.mind, landing.workspace) == (source, mind, workspace):
                landing.added += added
                return
        self.result.landings += [Landing(source, mind, workspace, added)] * bool(added)

    def found_elsewhere(self, source: str, here: View, places: Iterable[tuple[int, int]]) -> None:
        """Say where they are, if what was already there is in a mind or workspace that `here` does not see."""
        from xinhu.store import directory

        for mind, key in sorted(place for place in places if not here.holds(*place)):
            with self.call.engine.database.read() as connection:
                known = {item.key: item for item in directory.all_workspaces(connection)}
                name = directory.mind_name(connection, mind)
            there = known[key].paths[0] if known[key].paths else known[key].id
            advice = f"What was already there from {source} is in the workspace {there} of the mind {name}, not here."
            if mind == here.mind:
                command = f"xinhu workspace merge {_quoted(there)} {_quoted(self.call.mind.locator.root)}"
                advice += f" `{command}` moves all that it holds, and makes the two folders one workspace."
            self.result.advice += [advice] * (advice not in self.result.advice)

    def each(self, found: Sequence[tuple[Source, Path]]) -> None:
        """One that cannot be read spoils no other."""
        for number, (source, path) in enumerate(found, start=1):
            try:
                source.take_in(self, path)
            except InputError as error:
                self.result.skipped.append(str(error))
            if len(found) > 1:
                self.call.progress("Reading files", number, len(found))


@dataclass(frozen=True, slots=True)
class Source:
    """A format, told by its content. It is asked about files, or about whole folders."""

    name: str
    recognises: Callable[[Path], bool]
    take_in: Callable[[Job, Path], None]
    files: bool = True
    folders: bool = False


def command_for(path: Path) -> str:
    return f"xinhu import {_quoted(str(path))}"


def some_of(ids: Sequence[str]) -> str:
    """Their count, and the first of them."""
    return f"{len(ids):,} ({', '.join(ids[:_MOST_IDS])}{', …' * (len(ids) > _MOST_IDS)})"


def _quoted(argument: str) -> str:
    return subprocess.list2cmdline([argument]) if os.name == "nt" else shlex.quote(argument)
