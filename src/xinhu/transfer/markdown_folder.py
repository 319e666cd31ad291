"""A whole mind as a folder of Markdown.

Every word is in the Markdown, so a file that is deleted or edited is imported so. Beside it lies an archive of what
nobody reads: strengths, sources, links, history and feelings.
"""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, case, literal, null, select

from xinhu.errors import InputError
from xinhu.language.reading import read
from xinhu.memory import writing
from xinhu.memory.intake import clean
from xinhu.paths import make_private_folder, write_private
from xinhu.store import directory, records
from xinhu.store.database import SCHEMA, Database
from xinhu.store.feed import View, in_chunks
from xinhu.store.records import NOTHING_TO_ENCODE, UNENCODED, Record
from xinhu.store.tables import GLOBAL, memories, sessions, to_microseconds
from xinhu.transfer import archive, dump, edits, exporting, markdown
from xinhu.transfer.archive import Manifest
from xinhu.transfer.backups import Backups
from xinhu.transfer.markdown import Page
from xinhu.transfer.merging import Counts
from xinhu.values import Author, Details

DATA = "xinhu-data.zip"
Progress = Callable[[str, int, int], None]
_WORDLESS: dict[Table, dict[str, Any]] = {
    memories: {
        **dict.fromkeys(("spans", "dates", "terms", "vectors"), literal(b"")),
        "encoder": case((memories.c.encoder == NOTHING_TO_ENCODE, NOTHING_TO_ENCODE), else_=UNENCODED),
        "text": literal(""),
        "details": null(),
    },
    sessions: {"stable": null()},
}


def is_export(folder: Path) -> bool:
    return (folder / DATA).is_file()


def is_page(file: Path) -> bool:
    """A single memory, as from a mirror. Other notes are not taken for memories."""
    if file.suffix.lower() != ".md":
        return False
    with file.open("rb") as opened:
        # Without its zero bytes, ASCII reads the same in UTF-16.
        return bool(re.search(rb"(?im)^[ \t]*kind *:", opened.read(4096).replace(b"\0", b"").replace(b"\r", b"\n")))


def take_page(database: Database, view: View, file: Path, now: datetime, *, may_correct: bool) -> Counts:
    """A page without the archive beside it brings its text, kind, details, id and time.

    It goes to the workspace whose folder it lies in if the home knows that one, and else to the present one.
    """
    try:
        page = markdown.read(file)
        if page.value("kind") == markdown.DAY:
            raise InputError(f"a day of messages can be imported only with the {DATA} of its export")
        if page.value("state") not in ("", "active") or page.value("superseded_by"):
            raise InputError("it is not a current memory")
        draft, at = page.draft(markdown.kind_in(file), file.parent.parent.name == "global").cleaned(), page.at or now
    except InputError as error:
        raise InputError(f"{file}: {str(error).rstrip('.')}.") from error
    with database.write() as connection:
        if known := records.find(connection, page.value("id")):
            if known.state == "erased":
                return Counts(erased=1)
            may_change = may_correct and known.mind_key == view.mind
            return Counts(already_there=1, updated=may_change and _take_wording(connection, known, page, now))
        if page.value("author") == "sleep" and _has_message_at(connection, view, at):
            return Counts(already_there=1)
        folders = markdown.folders_of(directory.all_workspaces(connection))
        view = View(view.mind, markdown.workspace_of(Path(*file.parts[-3:]), folders) or view.workspace)
        last, values = records.last_key(connection), dict[str, Any]()
        if re.fullmatch(r"[a-z2-7]{12}", page.value("id")):
            values["id"] = page.value("id")
        author: Author = "human" if page.value("author") in ("", "human") else "model"
        is_new = writing.put(connection, view, draft, at, author, **values).key > last
    return Counts(added=is_new, already_there=not is_new)


def mind_of(file: Path) -> str | None:
    """Of a page that lies as in a mirror."""
    folders = file.parts[-4:-3]
    return folders[0].removeprefix("mind-") if folders and re.fullmatch(r"mind-\w[\w-]*", folders[0]) else None


def _take_wording(connection: Connection, known: Record, page: Page, now: datetime) -> bool:
    """Other words in a page that nobody has edited are a correction that the home has missed, or has gone past."""
    if edits.is_edited(page):
        return edits.take_from_copy(connection, page, now)
    return page.text != known.text and not known.is_digest and edits.take_as_rival(connection, known, page, now)


def _has_message_at(connection: Connection, view: View, at: datetime) -> bool:
    """Episodes and diaries bear the time of one of their messages, from which sleep makes them again."""
    said = memories.c.mind_key == view.mind, records.IS_MESSAGE, memories.c.at == to_microseconds(at)
    return bool(records.newest(connection, *said, limit=1))


def write(backups: Backups, mind: str, folder: Path, now: datetime, progress: Progress) -> int:
    """The count of its memories. The folder appears only once it is whole."""
    with backups.alone(), backups.database.snapshot() as connection:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is not an empty folder, and Xinhu overwrites nothing. Choose a new one.")
        key = exporting.key_of(connection, mind)
        draft = make_private_folder(folder / f"{archive.DRAFT}{os.urandom(4).hex()}")
        try:
            total = _write_pages(connection, key, draft, progress)
            for file in dump.persona_files(backups.home, mind):
                write_private(draft / file.relative_to(backups.home), file.read_bytes())
            dump.add_assets(backups.home, draft)
            manifest = Manifest(purpose="markdown", migration=SCHEMA, at=now, name=mind)
            with archive.writing(draft / DATA, manifest) as writer:
                dump.dump(connection, _without_words(dump.one_mind(key, mind)), writer)
            for part in sorted(draft.iterdir(), key=lambda part: part.name == DATA):
                part.replace(folder / part.name)
        finally:
            shutil.rmtree(draft)
        return total


def _without_words(queries: dump.Queries) -> dump.Queries:
    for table, blanks in _WORDLESS.items():
        columns = (blanks.get(column.name, column).label(column.name) for column in table.c)
        queries[table] = queries[table].with_only_columns(*columns)
    return queries


def _write_pages(connection: Connection, mind: int, root: Path, progress: Progress) -> int:
    folders = markdown.folders_of(directory.all_workspaces(connection))
    keys, done = sorted(records.keys_of(connection, memories.c.mind_key == mind, memories.c.state != "erased")), 0
    for chunk in in_chunks(keys):
        pages = defaultdict(list)
        for _, record in sorted(records.by_keys(connection, chunk).items()):
            pages[root / markdown.path_of(record, folders)].append(record)
        for path, held in pages.items():
            if held[0].kind != "message":
                _append(path, markdown.of_memory(held[0]))
            else:
                start = "" if path.exists() else markdown.start_of_day(held[0].moment.date())
                _append(path, start + markdown.of_messages(held))
        progress("Writing Markdown", done := done + len(chunk), len(keys))
    return len(keys)


def _append(path: Path, text: str) -> None:
    make_private_folder(path.parent)
    path.touch(mode=0o600)
    with path.open("ab") as file:
        file.write(text.encode())


def take_in(
    backups: Backups, folder: Path, into: str | None, now: datetime, progress: Progress, skipped: list[str]
) -> tuple[exporting.Taken, list[Path]]:
    """Also gives the pages that the export did not write."""
    with backups.alone() as drafts, dump.staged(folder / DATA, drafts) as staged:
        cards = dump.persona_files(folder)
        for file in cards:
            write_private(staged.folder / file.relative_to(folder), file.read_bytes())
        paths, strangers, edited = [path for path in markdown.pages_in(folder) if path not in cards], [], []
        for number, path in enumerate(paths, start=1):
            try:
                if changes := dict(_changes(staged.connection, page := markdown.read(path))):
                    records.retouch(staged.connection, changes)
                    edited += [page] * (page.value("kind") != markdown.DAY and edits.is_edited(page))
                else:
                    strangers.append(path)
            except InputError as error:
                skipped.append(f"{path}: {str(error).rstrip('.')}.")
            progress("Reading Markdown", number, len(paths))
        if missing := records.count(staged.connection, memories.c.state != "erased", memories.c.text == ""):
            skipped.append(f"{missing:,} memories whose text is no longer in {folder}.")
        taken = exporting.take_in(backups, staged, into)
        dump.add_assets(folder, backups.home)
        with backups.database.write() as live:
            updated = sum(edits.take_from_copy(live, page, now) for page in edited)
            if reworded := _count_reworded_messages(staged.connection, live):
                skipped.append(
                    f"the edits of {reworded:,} messages, as this home has them on record. See `xinhu correct`."
                )
        return replace(taken, counts=[*taken.counts, Counts(updated=updated)]), strangers


def _count_reworded_messages(staged: Connection, live: Connection) -> int:
    said, count = select(*memories.c["id", "text"]).where(records.IS_MESSAGE, memories.c.text != ""), 0
    for rows in dump.batches(staged, said):
        theirs = {row.id: row.text for row in rows}
        own = live.execute(said.where(memories.c.id.in_(list(theirs))))
        count += sum(text != theirs[id] and clean(text) != theirs[id] for id, text in own)
    return count


def _changes(staged: Connection, page: Page) -> Iterator[tuple[int, dict[str, Any]]]:
    if page.value("kind") == markdown.DAY:
        texts = page.messages()
        for ids in in_chunks(list(texts)):
            for record in records.newest(staged, memories.c.id.in_(ids)):
                yield record.key, _worded(record, clean(texts[record.id]), record.extra)
    elif (found := records.find(staged, page.value("id"))) and not found.text:
        draft = page.draft(found.kind, found.workspace_key == GLOBAL)
        if markdown.version_of(draft.text, draft.kind, draft.details) != page.value("version"):
            draft = draft.cleaned()
        unindexed = records.count(staged, memories.c.key == found.key, memories.c.encoder == NOTHING_TO_ENCODE)
        values = {"text": draft.text} if unindexed else _worded(found, draft.text, draft.details)
        yield found.key, values | {"kind": draft.kind, "details": records.pack_details(draft.details)}


def _worded(record: Record, text: str, details: Details) -> dict[str, Any]:
    return {"text": text if text.strip() else ""} | asdict(read(text, record.moment.date(), details.labels))
