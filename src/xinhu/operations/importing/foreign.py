"""Other programs' memories and personas: in which mind and workspace they land."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from tzlocal import get_localzone

from xinhu.context.opening import standing
from xinhu.errors import InputError
from xinhu.memory import noticing
from xinhu.memory.intake import clean
from xinhu.mind import Mind
from xinhu.operations.importing import conversations
from xinhu.operations.importing.job import Job, Source, command_for, some_of
from xinhu.persona import library
from xinhu.store import directory
from xinhu.store.tables import GLOBAL
from xinhu.transfer import dsh_log, following
from xinhu.transfer.imported import Fate, Target, Writer, session_of, stored_ref
from xinhu.transfer.sources import meow
from xinhu.transfer.sources.neutral import Advice, Card, Conversation, Hashed, Item, Notes
from xinhu.transfer.sources.reading import Reading, explained
from xinhu.values import MAX_TEXT_CHARS

_MOST_REASONS = 50


class Reader(Protocol):
    NAME: str

    def recognises(self, path: Path) -> bool: ...

    def read(self, path: Path, reading: Reading) -> Iterator[Item]: ...


def source(reader: Reader, *, files: bool = True, folders: bool = True) -> Source:
    return Source(reader.NAME, reader.recognises, partial(_import, reader), files, folders)


def _import(reader: Reader, job: Job, path: Path) -> None:
    reading, read = Reading(job.zone or get_localzone(), job.call.progress), list[Notes]()
    with explained(path):
        for item in reader.read(path, reading):
            match item:
                case Conversation():
                    conversations.store_chat(job, reader.NAME, item.messages)
                case Notes():
                    _take_notes(job, reader.NAME, path, item, reading)
                    read.append(item)
                case Card():
                    _take_card(job, item, reading)
                case Advice():
                    job.result.advice.append(item.text)
    if reader.NAME != meow.NAME and (left := _left_in_force(job, reader.NAME, read)):
        job.result.advice.append(
            f"Rules and profile facts from {reader.NAME} that are still in force, but no longer in {path}: "
            f"{some_of(left)}. `xinhu forget ID` ends one."
        )
    reasons = [f"{reason.rstrip('.')}{f' ({count:,})' * (count > 1)}." for reason, count in reading.skipped.items()]
    more = len(reasons) - _MOST_REASONS
    job.result.skipped += reasons[:_MOST_REASONS] + [f"{more:,} more in {path}."] * (more > 0)


def _take_notes(job: Job, name: str, path: Path, notes: Notes, reading: Reading) -> None:
    is_followed = name == meow.NAME and notes.project is not None
    if not (notes.notes or is_followed) or not (mind := _mind_for(job, notes, reading)):
        return
    call, is_project = job.call, notes.project is not None
    is_global = not is_project and (job.scope == "global" if job.scope else notes.everywhere)
    with call.engine.database.unreplaced():
        place = mind.place(call.session, create=not job.dry_run)
        target = Target(place.view, name, mind.now(), "global" if is_global else "workspace", is_project)
        if is_followed:
            # Without a stamp, whatever was written while this ran is picked up at the next look.
            take_in = partial(following.take_in, call.engine.database, target, meow.file_in(path), notes.notes, [])
            tally = take_in(call.mind_name, is_whole=not reading.skipped, dry_run=job.dry_run)
        else:
            writer = Writer(call.engine.database, target)
            writer.write(notes.notes, call.progress, dry_run=job.dry_run)
            tally = writer.tally
            job.found_elsewhere(name, place.view, writer.places)
    _count(job, name, tally, reading)
    job.landed(name, place.mind, None if is_global else mind.locator.root, tally["added"])
    if notes.mind and not call.mind_name and tally["added"]:
        job.result.advice.append(f"`xinhu workspace bind {place.mind}` lets a workspace use {name}'s {notes.mind}.")


def _left_in_force(job: Job, name: str, read: list[Notes]) -> list[str]:
    """They are only named, since the file may be another of that program's, or an older copy."""
    refs, found = {stored_ref(note.ref) for notes in read for note in notes.notes}, set[str]()
    # What is wrong with a project was said when its memories were taken.
    unheard = Reading(get_localzone())
    for notes in read:
        if mind := _mind_for(job, notes, unheard):
            view = mind.place(job.call.session).view
            reaches_all = notes.project is None and (notes.everywhere or job.scope == "global")
            with job.call.engine.database.read() as connection:
                held = standing(noticing.standing_memories(connection, view), mind.now())
            brought = (item for item in held if (item.author, item.session) == ("import", session_of(name)))
            found |= {
                item.id for item in brought if item.ref not in refs and (reaches_all or item.workspace_key != GLOBAL)
            }
    return sorted(found)


def _count(job: Job, name: str, tally: Counter[Fate], reading: Reading) -> None:
    result = job.result
    job.counts("memories")
    result.added += tally["added"]
    result.updated += tally["updated"]
    result.widened += tally["widened"]
    result.already_there += tally["already_there"]
    result.not_kept += tally["not_kept"]
    result.in_force += tally["in_force"]
    result.waiting += tally["waiting"]
    reading.skip(f"what is deleted or archived in {name}", tally["removed"])
    reading.skip(f"what is longer than {MAX_TEXT_CHARS:,} characters in {name}", tally["too_long"])


def _mind_for(job: Job, notes: Notes, reading: Reading) -> Mind | None:
    call, folder = job.call, notes.project
    if isinstance(folder, Hashed):
        store, folder = folder.store, _unhashed(job, folder.store, folder.matches)
        if folder is None and store != job.path:
            reading.skip(f"{store}: its project is unknown. In that project's folder, run: {command_for(store)}")
            return None
    own = notes.mind and (re.sub(r"[^\w-]+", "-", notes.mind).strip("-")[:64] or None)
    mind = Mind(call.engine, call.mind_name or own, folder or call.workspace)
    if folder and (absence := mind.place().absence):
        reading.skip(f"the memories of {folder}: {absence}")
        return None
    return mind


def _unhashed(job: Job, store: Path, matches: Callable[[str], bool]) -> str | None:
    """Xinhu's own paths are canonical, so the folders are also tried as DSH's logs spell them."""
    with job.call.engine.database.read() as connection:
        known = [path for workspace in directory.all_workspaces(connection) for path in workspace.paths]
    home = next((parent for parent in store.parents[:3] if (parent / "sessions").is_dir()), None)
    found = next(filter(matches, [job.call.workspace or str(Path.cwd()), *known]), None)
    return found or next(filter(matches, folders_in_logs(home) if home else ()), None)


def folders_in_logs(dsh_home: Path) -> Iterator[str]:
    """A project's sessions lie in one folder, so one log of each tells."""
    for log in {log.parent.parent: log for log in dsh_log.find_logs(dsh_home)}.values():
        with suppress(InputError), closing(dsh_log.read_records(log)) as lines:
            if isinstance(folder := next(lines, (0, {}))[1].get("cwd"), str):
                yield folder


def _take_card(job: Job, card: Card, reading: Reading) -> None:
    """It is never put in use, and never replaces a card that a person may have edited."""
    *earlier, text = (clean(wording).replace("\r\n", "\n").strip() for wording in (*card.earlier, card.text))
    if not text:
        return
    name = library.card_name(card.name)
    path = library.card_path(job.call.engine.home, "", name)
    if path.exists():
        kept = (
            file.read_text(encoding="utf-8-sig", errors="replace") for file in (path, *library.versions(path).values())
        )
        if text not in map(str.strip, kept):
            reading.skip(f"the persona {name}: another text has that name. Move {path} away to import this one")
        return
    job.result.cards.append(name)
    for wording in () if job.dry_run else filter(None, (*earlier, text)):
        library.rewrite(path, wording)
