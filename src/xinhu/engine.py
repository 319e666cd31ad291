"""What all minds of a home share within one process: settings, database, indexes and the encoder."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection
from tzlocal import get_localzone

from xinhu.companion.company import Company
from xinhu.errors import EncoderError, StoreError
from xinhu.index.index import Index
from xinhu.index.shelf import Shelf
from xinhu.language.encoding.cache import CachedModel
from xinhu.language.encoding.encoder import Encoder, Vectors
from xinhu.language.encoding.files import Progress, ignore_progress
from xinhu.language.encoding.loader import EncoderLoader
from xinhu.language.script import storable
from xinhu.language.traits import is_filler
from xinhu.memory import backlog, digestion, feelings, jobs, upkeep
from xinhu.memory.bench import Bench
from xinhu.memory.places import Place
from xinhu.memory.removal import finish_erasing
from xinhu.memory.sleep import night
from xinhu.paths import StrPath, find_home
from xinhu.persona import sediment, selection
from xinhu.persona.selection import Persona
from xinhu.recall import working_memory
from xinhu.recall.cues import read_cues
from xinhu.recall.search import Search
from xinhu.settings import SettingsFile
from xinhu.store import directory, feed, records
from xinhu.store.database import Database, ReplacedError
from xinhu.store.feed import View
from xinhu.store.tables import memories
from xinhu.transfer.following import Follower
from xinhu.transfer.keeper import Keeper
from xinhu.values import Slept
from xinhu.worker import RETRY_SECONDS, Worker

# A call that was not asked to encode works off no more of the backlog than this.
_BACKLOG_IN_PASSING, _CHARS_IN_PASSING = 128, 30_000
_BACKLOG_PER_ROUND = 512
# Nothing wakes a service when another home erases, or leaves work undone.
_SHARED_POLL_SECONDS = 60


@dataclass(slots=True)
class Ready:
    connection: Connection
    index: Index
    search: Search | None
    troubles: list[str]


class Engine:
    """In a library or command, the caller's thread loads the encoder and makes vectors before a call returns.

    In the service (`background`), a thread of its own does both, digests and sleeps, and no request waits for it.
    A second one follows meow-memory, tends the mirror and makes the daily backup.
    """

    def __init__(
        self, home: StrPath | None = None, *, background: bool = False, progress: Progress = ignore_progress
    ) -> None:
        self.home = find_home(home)
        self.progress = progress
        self.settings_file = SettingsFile(self.home)
        self._url = self.settings_file.current.postgres_url
        self.database = Database(self.home, self._url)
        self._shelf = Shelf(self.database)
        self._loader = EncoderLoader()
        self._tried_loading, self._closing = threading.Event(), threading.Event()
        self._worker = Worker(self._one_round, self._closing) if background else None
        self._chores = Worker(self._do_chores, self._closing) if background else None
        self.keeper = self.database.copies = Keeper(self.home, self.database, self.settings_file)
        self._follower = Follower(self.database, self.settings_file)
        self.company = Company(self.home, self.database, self._closing, background=background)
        finish_erasing(self.database)
        if self._worker and self._chores:
            self._worker.start()
            self._chores.start()
        else:
            self._follower.catch_up()
            self.tend_mirror()

    @property
    def busy(self) -> bool:
        """True while a background thread is downloading, encoding, sleeping or painting."""
        return bool(self._worker and self._worker.busy) or self.company.is_busy

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self.wake()
            self.company.close()
            self.keeper.catch_mirror_up()
        self.database.close()

    def wake(self) -> None:
        for worker in filter(None, (self._worker, self._chores)):
            worker.wake()

    def tend_mirror(self) -> int:
        """Take back edits and write out what has changed, now. The count of the edits."""
        if (taken := self.keeper.tend_mirror()) and self._worker:
            self._worker.wake()
        return taken

    def meet(self, root: str) -> bool:
        """Before a turn, take in what meow-memory has in a folder new to this process. True if anything came."""
        if changed := self._follower.meet(root):
            self.wake()
        return bool(changed)

    def note_use(self) -> None:
        """Nothing watches the mirror. The service looks at it, on its own thread, whenever it is used."""
        if self._chores:
            self._chores.wake()

    def encoder(self) -> Encoder | None:
        settings = self.settings_file.current.encoder_in_use
        if encoder := self._loader.ready(settings):
            return encoder
        if self._worker:
            self._worker.wake()
            return None
        return self._loader.load(settings, self.progress)

    def vector_of(self, text: str) -> tuple[Vectors | None, str | None]:
        """With the encoder's identity; neither, if there is no working encoder."""
        with suppress(EncoderError):
            if encoder := self.encoder():
                return encoder.encode([storable(text)])[0], encoder.identity
        return None, None

    def persona(self, connection: Connection, view: View, mind: str, session: str | None) -> Persona:
        return selection.in_force(connection, self.home, self.settings_file.current, view, mind, session)

    def await_encoder(self, seconds: float) -> None:
        """Wait a little for a model that only has to be read from the disk."""
        if self._worker and CachedModel(self.settings_file.current.encoder_in_use.model).on_disk:
            self._tried_loading.wait(seconds)

    @contextmanager
    def index(self, place: Place, encoder: Encoder | None) -> Iterator[Index]:
        with self._shelf.use(place.view, place.revision, encoder.identity if encoder else None) as index:
            yield index

    @contextmanager
    def searching(
        self, place: Place, query: str, session: str | None, now: datetime, *, unasked: bool = False
    ) -> Iterator[Ready]:
        """The place's index, caught up and held still, and the query's search of it if there is anything to search."""
        encoder = self.encoder()
        with self.index(place, encoder) as index:
            behind = index.unencoded_count
        if encoder and behind and self._work_off_backlog(encoder):
            with self.database.read() as connection:
                place = replace(place, revision=feed.revision_of(connection, place.view.mind))
        with self.index(place, encoder) as index, self.database.read() as connection:
            ready = Ready(connection, index, None, self.troubles(encoder, index.unencoded_count))
            held = working_memory.held(index, index.sessions.get((place.view.workspace, session)), now)
            if leans := bool(held) and working_memory.leans_back(query):
                query = working_memory.with_subject(query, connection, index, held)
            if index.active_count and query.strip() and not (unasked and is_filler(query)):
                try:
                    cues = read_cues(query, now, index, encoder)
                except EncoderError as error:
                    cues = read_cues(query, now, index, None)
                    ready.troubles.append(f"Recall is by words only. {error}")
                cues = replace(cues, drift=working_memory.drift(index, held), is_borrowed=leans) if held else cues
                spirits = feelings.spirits(connection, place.view, self.settings_file.current.feeling, now)
                ready.search = Search(connection, index, cues, self.settings_file.current.quality == "max", spirits)
            yield ready

    def after_write(self, view: View, ids: Sequence[str] = ()) -> None:
        if self._worker:
            digestion.notice_at_once(self.database, view, ids)
            self._worker.wake()
            return
        finish_erasing(self.database)
        if not ids:
            return
        if encoder := self.encoder():
            with suppress(EncoderError):
                self.encode(encoder, self._waiting_among(encoder, ids))
        with self.database.read() as connection:
            keys = [key for part in feed.in_chunks(ids) for key in records.keys_of(connection, memories.c.id.in_(part))]
        # An older backlog, as an upgrade leaves, is for sleep.
        self.digest(view, memories.c.key >= min(keys, default=0), digestion.up_to(max(keys, default=0)))

    def digest(self, view: View, *conditions: ColumnElement[bool]) -> None:
        """Digest what is new, and give vectors to what was drawn from it. In the service, see that it will be done."""
        if self._worker:
            self._worker.wake()
            return
        bench = self.bench(view)
        while digestion.digest_some(bench, *conditions):
            continue
        if encoder := self.encoder():
            self._work_off_backlog(encoder)

    def digest_all(self) -> None:
        while not self._worker and (view := upkeep.undigested(self.database)):
            self.digest(view)

    def bench(self, view: View) -> Bench:
        def index_at(revision: int) -> AbstractContextManager[Index]:
            encoder = self._loader.ready(self.settings_file.current.encoder_in_use)
            return self._shelf.use(view, revision, encoder.identity if encoder else None)

        with self.database.read() as connection:
            heart = self.persona(connection, view, directory.mind_name(connection, view.mind), None).heart(view)
        return Bench(self.database, view, index_at, self._closing.is_set, heart)

    def sleep(self, view: View, now: datetime) -> Slept:
        llm, bench = self.settings_file.current.llm, self.bench(view)
        self._follower.catch_up()
        if encoder := self.encoder():
            self._work_off_backlog(encoder)
        slept = night.sleep(bench, now, with_jobs=llm.enabled)
        while llm.enabled and llm.url and not self._worker and jobs.run_one(bench, llm, now):
            continue
        self.digest(view, digestion.so_far(self.database))
        self._grow(view, now)
        with suppress(EncoderError):
            self.encode_all()
        self.keeper.tend_mirror_in_passing()
        try:
            self.keeper.back_up()
        except StoreError as error:
            slept.degraded.append(f"Today's backup failed. {error}")
        with self.database.read() as connection:
            if llm.enabled and (problem := jobs.usage(connection, now).problem):
                slept.degraded.append(f"The optional model's last job: {problem}")
        return slept

    def _grow(self, view: View, now: datetime) -> None:
        settings = self.settings_file.current
        with self.database.read() as connection:
            is_due = settings.persona and sediment.is_due(connection, view.mind)
        if is_due:
            sediment.settle(self.database, view, now, settings.language)

    def _work_off_backlog(self, encoder: Encoder) -> bool:
        """True if vectors may have been added by the time this returns."""
        if self._worker:
            self._worker.wake()
            return False
        keys = self.backlog(encoder)[:_BACKLOG_IN_PASSING]
        with self.database.read() as connection:
            keys = backlog.within(connection, keys, _CHARS_IN_PASSING)
        with suppress(EncoderError):
            self.encode(encoder, keys)
        return True

    def encode_all(self) -> None:
        """Leave no memory without vectors. In the service, only see that it will be done."""
        if self._worker:
            self._worker.wake()
        elif encoder := self.encoder():
            self.encode(encoder, self.backlog(encoder))
        else:
            raise EncoderError(self._loader.problem(self.settings_file.current.encoder_in_use))

    def backlog(self, encoder: Encoder) -> list[int]:
        with self.database.read() as connection:
            return backlog.waiting(connection, encoder.identity)

    def encode(self, encoder: Encoder, keys: Sequence[int]) -> None:
        # The service leaves a core free for live turns.
        threads, done = max(1, min(8, (os.process_cpu_count() or 1) - bool(self._worker))), 0
        with self.database.unreplaced():
            for count in backlog.encode(self.database, encoder, keys, threads):
                done += count
                self.progress("Encoding", done, len(keys))
                if self._closing.is_set():
                    return

    def troubles(self, encoder: Encoder | None, unencoded: int) -> list[str]:
        """A sentence for each thing that keeps recall from its best."""
        found = [self.settings_file.problem] if self.settings_file.problem else []
        found += self.keeper.problems[:1] + self._follower.problems[:1]
        if self.settings_file.current.postgres_url != self._url:
            found.append(f"`database_url` has changed, but {self.database.name} is in use until `xinhu stop`.")
        if encoder is None:
            reason = self._loader.problem(self.settings_file.current.encoder_in_use)
            found.append(f"Recall is by words only. {reason}")
        elif unencoded and (clash := backlog.clash(self.database, encoder.identity)):
            found.append(clash)
        elif unencoded:
            found.append(f"Vectors are pending for {unencoded:,} memories, which are found by words only until then.")
        return found

    def known_troubles(self) -> list[str]:
        """What can be told without loading the encoder for it."""
        return self.troubles(self.encoder(), 0) if self._worker else []

    def pending(self, ids: Sequence[str]) -> list[str]:
        encoder = self.encoder()
        return self.troubles(encoder, len(self._waiting_among(encoder, ids)) if encoder else 0)

    def _waiting_among(self, encoder: Encoder, ids: Sequence[str]) -> list[int]:
        with self.database.read() as connection:
            return backlog.waiting_among(connection, encoder.identity, ids)

    def _do_chores(self) -> float | None:
        # Resting here, deaf to being woken, keeps a stream of requests from paying for a wake each.
        if self._closing.wait(self.keeper.seconds_of_rest()):
            return None
        if self._follower.catch_up() and self._worker:
            self._worker.wake()
        self.tend_mirror()
        return self.keeper.back_up_when_due()

    def _one_round(self) -> float | None:
        try:
            with self.database.unreplaced():
                wait = self._most_urgent()
            is_long = wait is None or wait > _SHARED_POLL_SECONDS
            return _SHARED_POLL_SECONDS if is_long and self.database.is_shared else wait
        except ReplacedError:
            return 0
        finally:
            self.note_use()

    def _most_urgent(self) -> float | None:
        """One step of whatever is most urgent. The seconds until the next is due, or None if nothing is left."""
        erased = finish_erasing(self.database)
        encoder = self._loader.load(self.settings_file.current.encoder_in_use)
        self._tried_loading.set()
        if encoder and (keys := self.backlog(encoder)):
            try:
                # In rounds, so that what a live turn stores does not queue behind a long import.
                self.encode(encoder, keys[:_BACKLOG_PER_ROUND])
            except EncoderError:
                self._upkeep()
                raise
            return 0
        wait = self._upkeep()
        return wait if erased or wait == 0 else RETRY_SECONDS

    def _upkeep(self) -> float | None:
        return upkeep.step(
            self.database, self.bench, self.settings_file.current.llm, datetime.now(get_localzone()), self._grow
        )
