"""Telling what a path holds, and looking for what there is to import."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_downloads_path

from xinhu.errors import InputError
from xinhu.operations.importing import conversations, foreign, own
from xinhu.operations.importing.job import Found, Job, Source, command_for
from xinhu.operations.registry import Call
from xinhu.transfer import dsh_log, markdown, markdown_folder
from xinhu.transfer.sources import (
    benwo,
    cerebrum,
    chatgpt,
    claude,
    lakemind,
    mcp_memory,
    mem0,
    memory_evolve,
    meow,
    seas,
    soul_evolve,
)
from xinhu.transfer.sources.reading import explained, json_of, opening_keys

Finds = list[tuple[Source, Path]]
_DEEPEST = 2
_NEVER_ENTERED = ("node_modules", "sessions", "subagents")
_LOOSE_FILES = (".json", ".jsonl", ".zip")
_MEOW = foreign.source(meow)
_EXPORTS = foreign.source(chatgpt), foreign.source(claude)
_OF_FILES = *_EXPORTS, foreign.source(mcp_memory, folders=False), foreign.source(mem0, folders=False)
_PLUGINS = (
    _MEOW,
    foreign.source(soul_evolve),
    foreign.source(seas),
    *(foreign.source(reader, files=False) for reader in (benwo, cerebrum, lakemind, memory_evolve)),
)


def _refuse(job: Job, file: Path) -> None:
    """A file in none of the formats is read as the one that it is nearest to, which says what is wrong with it."""
    if file.suffix.lower() != ".jsonl" and opening_keys(file).isdisjoint({"ref", "session", "role", "text"}):
        if file.suffix.lower() == ".json":
            json_of(file)
        raise InputError(
            f"{file} is empty, or in no format that Xinhu reads. A plugin's store is imported by its folder."
        )
    conversations.LINES.take_in(job, file)


_ANY_FILE = replace(conversations.LINES, recognises=Path.is_file, take_in=_refuse)
# The first that recognises a path reads it.
_SOURCES = (
    *(own.MARKDOWN, own.ARCHIVE, conversations.DSH, own.PAGE, conversations.CLAUDE_CODE, conversations.LINES),
    *(*_OF_FILES, *_PLUGINS, _ANY_FILE),
)


def source_of(path: Path, among: Sequence[Source] = _SOURCES) -> Source | None:
    with explained(path):
        asked = (item for item in among if (path.is_dir() and item.folders) or (path.is_file() and item.files))
        return next((item for item in asked if item.recognises(path)), None)


def within(folder: Path, problems: list[str]) -> Finds:
    """All that a folder holds. Logs come first, since they tell the projects that some plugins know only by a hash."""
    found = _known_within(folder, problems) or [(_ANY_FILE, file) for file in sorted(folder.glob("*.jsonl"))]
    if not (
        found := found or [(own.PAGE, page) for page in markdown.pages_in(folder) if markdown_folder.is_page(page)]
    ):
        raise InputError(" ".join([f"{folder} holds nothing that Xinhu can import.", *problems[:3]]))
    return found


def _known_within(folder: Path, problems: list[str]) -> Finds:
    return [*((conversations.DSH, log) for log in dsh_log.find_logs(folder)), *_walk(folder, 0, problems)]


def _walk(folder: Path, depth: int, problems: list[str]) -> Iterator[tuple[Source, Path]]:
    """Single files count only at the top, but for transcripts: further down they are a plugin's own backups."""
    try:
        with explained(folder):
            paths = sorted(folder.iterdir())
    except InputError as error:
        problems.append(str(error))
        return
    for path in paths:
        try:
            with explained(path):
                is_entered = path.is_dir() and depth < _DEEPEST and path.name not in _NEVER_ENTERED
                source = source_of(path, (*_PLUGINS, *_EXPORTS) if is_entered else _asked_of(path, depth))
        except InputError as error:
            problems.append(str(error))
            continue
        if source:
            yield source, path
        elif is_entered and not path.is_symlink():
            yield from _walk(path, depth + 1, problems)


def _asked_of(file: Path, depth: int) -> Sequence[Source]:
    if not file.is_file() or file.suffix.lower() not in _LOOSE_FILES:
        return ()
    if depth == 0:
        return conversations.CLAUDE_CODE, conversations.LINES, *_OF_FILES
    return (conversations.CLAUDE_CODE,) if file.suffix == ".jsonl" else ()


def near(call: Call, folder: Path) -> list[Found]:
    """What belongs with a DSH home, but lies outside it."""
    if not (folder / "sessions").is_dir():
        return []
    projects = [*foreign.folders_in_logs(folder), call.workspace or str(Path.cwd())]
    places = [folder.with_name(".dsh-soul-evolve"), *(Path(project, meow.FOLDER) for project in projects)]
    return _listed(places, _PLUGINS)


def on_this_machine(call: Call) -> list[Found]:
    dsh_home, here = _place("DSH_HOME", "~/.dsh"), Path(call.workspace or Path.cwd())
    found = []
    for home in (dsh_home, _place("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"):
        if home.is_dir() and (names := dict.fromkeys(source.name for source, _ in _known_within(home, []))):
            found.append(Found(", ".join(names), str(home), command_for(home)))
    plugins = [_place("DSH_SOUL_HOME", "~/.dsh-soul-evolve"), _place("LAKEMIND_HOME", ""), here / meow.FOLDER]
    plugins += sorted(Path("~/.dsh").expanduser().glob("consciousness-seas/*"))
    found += _listed([path for path in plugins if not path.is_relative_to(dsh_home)], _PLUGINS) + near(call, dsh_home)
    downloads = sorted(user_downloads_path().glob("*"))
    return list(dict.fromkeys(found + _listed([*downloads, _place("MEMORY_FILE_PATH", "")], _OF_FILES)))


def _place(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable, "").strip() or default or os.devnull).expanduser().absolute()


def _listed(paths: Sequence[Path], among: Sequence[Source]) -> list[Found]:
    found = []
    for path in dict.fromkeys(paths):
        with suppress(InputError, OSError, ValueError):
            if (path.is_dir() or path.suffix.lower() in _LOOSE_FILES) and (source := source_of(path, among)):
                found.append(Found(source.name, str(path), command_for(path)))
    return found
