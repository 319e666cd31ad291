"""Rows from a database into an archive, and from an archive into a scratch database."""

import base64
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import JSON, Column, Connection, LargeBinary, MetaData, Select, Table, insert, or_, select, union
from sqlalchemy.exc import OperationalError, StatementError

from xinhu.memory.places import mind_name
from xinhu.paths import write_private
from xinhu.store import marks, soundness, tables
from xinhu.store.feed import AnyRow
from xinhu.store.sqlite import scratch
from xinhu.transfer import archive
from xinhu.transfer.archive import Manifest, Reader, Writer

Query = Select[*tuple[Any, ...]]
Queries = dict[Table, Query]
_ROWS_PER_CHUNK = 1000
_NAMING_A_MIND = "minds.name", "workspaces.mind", "session_choices.mind"


@dataclass(frozen=True, slots=True)
class Staged:
    """An archive that has been read to its end and brought up to today's schema. It can be changed freely."""

    manifest: Manifest
    connection: Connection
    folder: Path
    """Laid out as a home, with the archive's files."""


def whole_home() -> Queries:
    return {table: select(table).order_by(*table.primary_key) for table in tables.metadata.sorted_tables}


def one_mind(key: int, name: str) -> Queries:
    """A mind's rows, and the workspaces and choices that concern it. Jobs for the optional model stay behind."""
    t = tables
    memories, sessions = (select(table.c.key).where(table.c.mind_key == key) for table in (t.memories, t.sessions))
    used = union(*(select(table.c.workspace_key).where(table.c.mind_key == key) for table in (t.memories, t.sessions)))
    is_its = or_(t.workspaces.c.key.in_(used), t.workspaces.c.mind == name)
    names = sessions.with_only_columns(t.sessions.c.name)
    conditions = {
        t.marks: or_(
            t.marks.c.name.contains(f" of mind {key}, "),
            t.marks.c.name == f"sedimented {key}",
            t.marks.c.name.startswith(marks.COPY),
            t.marks.c.name.in_(memories.with_only_columns(marks.IN_SOURCE + t.memories.c.id)),
        ),
        t.minds: t.minds.c.key == key,
        t.workspaces: is_its,
        t.workspace_paths: t.workspace_paths.c.workspace_key.in_(select(t.workspaces.c.key).where(is_its)),
        t.session_choices: or_(t.session_choices.c.mind == name, t.session_choices.c.name.in_(names)),
        t.sources: t.sources.c.memory_key.in_(memories),
        t.links: t.links.c.memory_key.in_(memories),
        t.history: t.history.c.memory_id.in_(memories.with_only_columns(t.memories.c.id)),
        t.injections: t.injections.c.session_key.in_(sessions),
        t.notes: t.notes.c.session_key.in_(sessions),
    }
    conditions |= {table: table.c.mind_key == key for table in t.metadata.sorted_tables if "mind_key" in table.c}
    return {table: query.where(conditions[table]) for table, query in whole_home().items() if table is not t.jobs}


def batches(connection: Connection, query: Query) -> Iterator[Sequence[AnyRow]]:
    with connection.execute(query.execution_options(yield_per=_ROWS_PER_CHUNK)) as result:
        yield from result.partitions()


def as_dicts(rows: Sequence[AnyRow]) -> list[dict[str, Any]]:
    names = rows[0]._fields
    return [dict(zip(names, row, strict=True)) for row in rows]


def dump(connection: Connection, queries: Queries, writer: Writer) -> None:
    for table, query in queries.items():
        for rows in batches(connection, query):
            writer.add_rows(table.name, dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True)))


def persona_files(home: Path, mind: str | None = None) -> list[Path]:
    """The cards with their earlier versions. Given a mind, not the other minds' own."""
    found = (file for file in (home / "personas").rglob("*") if archive.is_kept(file.relative_to(home).as_posix()))

    def is_wanted(file: Path) -> bool:
        card = file.parent.name if file.stem.isdecimal() else file.stem
        return mind is None or card == f"mind-{mind}" or card.startswith("card-")

    return sorted(filter(is_wanted, found))


def asset_files(home: Path) -> list[Path]:
    """A pet's pictures and clips."""
    return sorted(file for file in home.glob("assets/*") if archive.is_kept(file.relative_to(home).as_posix()))


def add_assets(source: Path, target: Path) -> None:
    """A name is never given to other content, so one that the target has is the same file. None is taken away."""
    for file in asset_files(source):
        if not (own := target / file.relative_to(source)).exists():
            write_private(own, file.read_bytes())


@contextmanager
def staged(path: Path, within: Path) -> Iterator[Staged]:
    """The rows go into the schema of their own time, and then through the same migrations as a home of that time."""
    from xinhu.store import migrations

    with TemporaryDirectory(prefix=archive.DRAFT, dir=within) as name, scratch(folder := Path(name)) as connection:
        with archive.reading(path) as reader:
            if not migrations.is_known(reader.manifest.migration):
                raise archive.too_new(path)
            migrations.upgrade(connection, reader.manifest.migration)
            _load(reader, connection)
            for file, content in reader.files():
                write_private(folder / file, content)
        migrations.upgrade(connection)
        yield Staged(reader.manifest, connection, folder)


def _load(reader: Reader, connection: Connection) -> None:
    schema = MetaData()
    schema.reflect(connection)
    if unknown := reader.manifest.tables.keys() - schema.tables.keys():
        raise ValueError(f"there is no table {min(unknown)}")
    for table in schema.sorted_tables:
        for column in table.c:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
        for chunk in reader.chunks(table.name):
            columns = (
                map(base64.b64decode, chunk[name]) if isinstance(table.c[name].type, LargeBinary) else chunk[name]
                for name in chunk.lines
            )
            checked = (_checked(table.c[name], list(values)) for name, values in zip(chunk.lines, columns, strict=True))
            rows = [dict(zip(chunk.lines, row, strict=True)) for row in zip(*checked, strict=True)]
            try:
                connection.execute(insert(table), rows)
            except OperationalError:
                raise
            except StatementError as error:
                raise ValueError(f"{chunk.member} does not fit its table") from error


def _checked(column: Column[Any], values: list[Any]) -> list[Any]:
    """The home would stumble over a wrong value from then on."""
    if not soundness.fits(column, values, mind_name if str(column) in _NAMING_A_MIND else None):
        raise ValueError(f"{column} holds a value that Xinhu does not write")
    return values
