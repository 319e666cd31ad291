"""A process's indexes, built from the database when first needed and caught up before each use."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from operator import itemgetter

from sqlalchemy import Connection

from xinhu.index.index import SPECIAL_KINDS, Index
from xinhu.language.reading import READER_VERSION, is_whole, read, unpack_spans
from xinhu.store import feed, records, verdicts
from xinhu.store.database import Database
from xinhu.store.feed import AnyRow, View
from xinhu.store.records import UNENCODED

_VIEWS_KEPT = 8


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    index: Index | None = None


class Shelf:
    """Each view has an index of its own, so nothing of another workspace is even there to be found."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._entries: OrderedDict[View, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def use(self, view: View, revision: int, encoder: str | None) -> Iterator[Index]:
        """The view's index, no older than `revision`, with the vectors of `encoder` if one is given."""
        with self._lock:
            entry = self._entries.setdefault(view, _Entry())
            self._entries.move_to_end(view)
            if len(self._entries) > _VIEWS_KEPT:
                self._entries.popitem(last=False)
        with entry.lock:
            index = entry.index
            if index is None or encoder not in (None, index.vectors.identity):
                index = Index(encoder or self._likely_encoder())
            if index.revision < revision:
                # An index that an error or Ctrl-C leaves half updated must not be used again.
                entry.index = None
                index = self._of_this_epoch(index)
                self._catch_up(index, view, revision)
            entry.index = index
            yield index

    def _of_this_epoch(self, index: Index) -> Index:
        with self._database.read() as connection:
            epoch = feed.epoch_of(connection)
        if epoch != index.epoch:
            index = Index(index.vectors.identity)
            index.epoch = epoch
        return index

    def _likely_encoder(self) -> str:
        """While the encoder loads, a good guess saves building the index twice."""
        with self._database.read() as connection:
            return feed.some_encoder(connection)

    def _catch_up(self, index: Index, view: View, revision: int) -> None:
        with self._database.read() as connection:
            keys = feed.changed_keys(connection, view, index.revision)
            if not index.revision:
                index.vectors.expect(len(keys))
            for chunk in feed.in_chunks(keys):
                rows = feed.indexed_rows(connection, chunk)
                if stale := _to_read_again(rows):
                    self._read_again(view, stale)
                    rows = feed.indexed_rows(connection, chunk)
                index.apply(rows)
                special = [row.key for row in rows if row[feed.KIND] in SPECIAL_KINDS]
                _hold(connection, index, special)
            verdicts.catch_up(connection, view, index.verdicts, index.revision, revision)
        index.postings.seal()
        index.revision = revision

    def _read_again(self, view: View, keys: Sequence[int]) -> None:
        with self._database.write() as connection:
            readings = {
                key: (read(item.text, item.moment.date(), item.extra.labels), item.spans)
                for key, item in records.by_keys(connection, keys).items()
            }
            records.change_each(connection, view.mind, {key: asdict(new) for key, (new, _) in readings.items()})
            recut = [
                key
                for key, (new, old) in readings.items()
                if old and (len(old) != len(new.spans) or unpack_spans(old) != unpack_spans(new.spans))
            ]
            records.change(connection, view.mind, recut, encoder=UNENCODED, vectors=b"")


def _to_read_again(rows: Sequence[AnyRow]) -> list[int]:
    """The keys of readings that are of an older version, or damaged."""
    if is_whole(*(b"".join(map(itemgetter(part), rows)) for part in feed.READING)):
        return [row.key for row in rows if row[feed.READER] < READER_VERSION and row.spans]
    return [row.key for row in rows if row.spans]


def _hold(connection: Connection, index: Index, keys: Sequence[int]) -> None:
    held = records.by_keys(connection, keys).values()
    index.hold(held)
    for record in held:
        if record.reason == "noticed" and record.spans:
            index.shadow(record.key, sorted(records.sources_of(connection, [record.key])))
