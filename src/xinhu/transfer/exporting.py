"""One mind as an archive, and an archive's minds added to a home."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import get_args

from sqlalchemy import Connection, select

from xinhu.errors import InputError
from xinhu.memory.places import mind_name
from xinhu.paths import write_private
from xinhu.persona import library
from xinhu.store import directory, feed, records
from xinhu.store.database import SCHEMA
from xinhu.store.tables import history, memories
from xinhu.transfer import archive, dump, erasures
from xinhu.transfer.archive import Manifest
from xinhu.transfer.backups import Backups, require_free
from xinhu.transfer.dump import Staged
from xinhu.transfer.merging import Counts, Merge
from xinhu.values import Language


@dataclass(frozen=True, slots=True)
class Taken:
    counts: list[Counts]
    erased: list[str]
    """The texts that the home held and the archive had erased. They are still to be scrubbed from the files."""
    differing: list[str]
    """The ids of those that the archive has forgotten, corrected or superseded, and the home has not."""


def key_of(connection: Connection, mind: str) -> int:
    if (key := directory.mind_keys(connection).get(mind)) is None:
        raise InputError(f"The mind {mind} holds nothing yet, so there is nothing to export.")
    return key


def size_of(connection: Connection, key: int) -> int:
    return records.count(connection, memories.c.mind_key == key, memories.c.state != "erased")


def to_archive(backups: Backups, mind: str, path: Path, now: datetime) -> int:
    """The count of its memories."""
    with backups.alone(), backups.database.snapshot() as connection:
        key = key_of(connection, mind)
        manifest = Manifest(purpose="export", migration=SCHEMA, at=now, name=mind, epoch=feed.epoch_of(connection))
        with archive.writing(require_free(path), manifest) as writer:
            dump.dump(connection, dump.one_mind(key, mind), writer)
            writer.add_files(backups.home, [*dump.persona_files(backups.home, mind), *dump.asset_files(backups.home)])
        return size_of(connection, key)


def from_archive(backups: Backups, path: Path, into: str | None) -> Taken:
    with backups.alone() as folder, dump.staged(path, folder) as staged:
        if staged.manifest.purpose == "markdown":
            raise InputError(f"{path} is only a part of a Markdown export. Import its folder, {path.parent}.")
        return take_in(backups, staged, into)


def take_in(backups: Backups, staged: Staged, into: str | None) -> Taken:
    """Each mind goes to the one of its name, unless there is only one and `into` names another."""
    names = {name: mind_name(into or name) for name in directory.mind_keys(staged.connection)}
    if into and len(names) > 1:
        raise InputError(f"This holds several minds ({', '.join(names)}). Import it without `--mind`.")
    source, counts = staged.connection, list[Counts]()
    offered = {
        name: records.count(source, memories.c.mind_key == key, memories.c.text != "")
        for name, key in directory.mind_keys(source).items()
    }
    with backups.database.write() as live:
        erasures.apply(erasures.of(live), source)
        erased = [item.text for item in erasures.take_over(source, live)]
        differing = list(_revised_only_in(source, live))
        for name, target in names.items():
            merged = Merge(source, live, name, target).everything()
            counts.append(replace(merged, erased=offered[name] - merged.added - merged.already_there))
    for name, target in names.items():
        _take_cards(staged.folder, backups.home, name, target)
    dump.add_assets(staged.folder, backups.home)
    return Taken(counts, erased, differing)


def _revised_only_in(source: Connection, live: Connection) -> Iterator[str]:
    corrections = select(*history.c["memory_id", "other_id"]).where(history.c.action == "corrected")
    # A correction is known by the id that it gave to the old wording.
    unknown = set(map(tuple, source.execute(corrections))) - set(map(tuple, live.execute(corrections)))
    corrected = {memory_id for memory_id, _ in unknown}
    ended = select(memories.c.id).where((memories.c.state == "forgotten") | memories.c.superseded_by.is_not(None))
    for ids in feed.in_chunks(sorted({*source.scalars(ended), *corrected})):
        theirs = {item.id: item for item in records.newest(source, memories.c.id.in_(ids), memories.c.text != "")}
        for own in records.newest(live, memories.c.id.in_(list(theirs)), records.IS_ACTIVE):
            other = theirs[own.id]
            has_ended = other.state == "forgotten" or (other.superseded_by and not own.superseded_by)
            is_reworded = own.id in corrected and (other.text, other.details) != (own.text, own.details)
            if has_ended or is_reworded:
                yield own.id


def _take_cards(source: Path, home: Path, mind: str, into: str) -> None:
    """Where the home has another text under the same name, both are kept."""
    theirs = dump.persona_files(source, mind)
    for card in (file for file in theirs if file.suffix == ".md" and not file.stem.isdecimal()):
        stem = f"mind-{into}" if card.stem == f"mind-{mind}" else card.stem
        own = home / "personas" / f"{stem}.md"
        if own.exists() and _wording(own) == _wording(card):
            continue
        if own.exists() and _wording(own) not in _default_cards():
            if _wording(card) in _default_cards():
                continue
            own = library.card_path(home, into, f"{stem.partition('-')[2][:30]} imported")
            if own.exists():
                continue
        for file in theirs:
            if file.stem == card.stem:
                write_private(own.with_suffix(file.suffix), file.read_bytes())
            elif file.parent.name == card.stem:
                write_private(own.parent / "history" / own.stem / file.name, file.read_bytes())


def _wording(card: Path) -> str:
    return card.read_text(encoding="utf-8-sig", errors="replace").strip()


def _default_cards() -> list[str]:
    cards = files("xinhu.persona") / "cards"
    return [(cards / f"{language}.md").read_text(encoding="utf-8").strip() for language in get_args(Language)]
