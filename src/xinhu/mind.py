"""The library's front door."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Self

from tzlocal import get_localzone

from xinhu.context import turn as turns
from xinhu.context.assembly import Assembly
from xinhu.context.opening import Opening, Turn
from xinhu.engine import Engine
from xinhu.errors import InputError
from xinhu.language.encoding.encoder import Encoder
from xinhu.memory import intake, prospects, removal, revising, strength, writing
from xinhu.memory.places import Locator, Place
from xinhu.memory.writing import Draft
from xinhu.paths import StrPath
from xinhu.recall import associations
from xinhu.recall.confidence import SURE
from xinhu.store import sessions
from xinhu.store.directory import DEFAULT_MIND
from xinhu.store.feed import UNKNOWN, View
from xinhu.store.tables import to_microseconds
from xinhu.temperament import Temperament
from xinhu.values import (
    Association,
    Author,
    Context,
    Details,
    Memory,
    Message,
    Mode,
    Recall,
    Removal,
    Revision,
    Scope,
    Slept,
    Strength,
    WrittenKind,
    require_aware,
    require_choice,
    require_text,
)
from xinhu.values.temper import Appraisal, Feeling, Judgment, Option, Stakes

MAX_HITS = 1000
_MIRROR_WAIT_SECONDS = 0.5


class Mind:
    """One self with its memories, as seen from one workspace. Safe to share between threads.

    Without a `name`, it is the mind that the session or the workspace is bound to, else "main".
    """

    def __init__(
        self,
        home: StrPath | Engine | None = None,
        name: str | None = None,
        workspace: StrPath | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        self._owns_engine = not isinstance(home, Engine)
        self.engine = home if isinstance(home, Engine) else Engine(home)
        self._clock = clock or (lambda: datetime.now(get_localzone()))
        try:
            self.locator = Locator(self.engine.database, workspace, name)
        except InputError:
            self.close()
            raise
        self.engine.note_use()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._owns_engine:
            self.engine.close()

    def observe(self, messages: Iterable[Message]) -> list[str]:
        """Store messages verbatim, less their secrets, and return the ids of those that are kept."""
        kept = [stored for stored in self.store(messages) if stored]
        for view in dict.fromkeys(stored.view for stored in kept):
            self.engine.after_write(view, [stored.id for stored in kept if stored.view == view])
        return [stored.id for stored in kept]

    def store(
        self, messages: Iterable[Message], *, asked: bool = False, once: bool = False
    ) -> list[intake.Stored | None]:
        """`observe` without the encoding. What a person has `asked` to import is kept in any folder.

        With `once`, a message that another mind or workspace already holds is not copied here.
        """
        messages = list(messages) if isinstance(messages, Iterable) else [messages]
        if not all(isinstance(message, Message) for message in messages):
            raise InputError("`messages` must be a list of xinhu.Message")
        results: list[intake.Stored | None] = []
        for session, group in groupby(messages, key=lambda message: message.session):
            batch = list(group)
            if not asked and self.place(session).absence:
                results += [None] * len(batch)
                continue
            with self.engine.database.unreplaced():
                results += intake.store_messages(
                    self.engine.database, self.place(session, create=True), batch, once=once
                )
        return results

    def remember(
        self,
        text: str,
        kind: WrittenKind = "fact",
        scope: Scope = "workspace",
        *,
        title: str | None = None,
        why: str | None = None,
        importance: float | None = None,
        session: str | None = None,
    ) -> Memory:
        """Store a person's own statement. Saying the same again strengthens the same memory."""
        require_choice(kind, WrittenKind, "kind")
        return self.write(Draft(text, kind, scope, importance, Details(title, why)), session)

    def intend(
        self, text: str, *, triggers: Sequence[str] = (), due: datetime | None = None, session: str | None = None
    ) -> Memory:
        """Have a note bring this up once: when a message holds one of the triggers, or when it is due."""
        return self.write(prospects.intention(text, triggers, due), session)

    def write(self, draft: Draft, session: str | None = None) -> Memory:
        with self.engine.database.unreplaced():
            view = self.place(session, create=True).view
            memory = writing.write(self.engine.database, view, draft, self.now())
        self.engine.after_write(view, [memory.id])
        return memory

    def show(self, id: str, *, session: str | None = None) -> Memory:
        with self.engine.database.read() as connection:
            return revising.named(connection, self.place(session).view, require_text(id, "id")).memory()

    def strength(self, id: str, *, session: str | None = None) -> Strength:
        """Its ring, its brightness now, and the reason."""
        with self.engine.database.read() as connection:
            record = revising.named(connection, self.place(session).view, require_text(id, "id"))
            return strength.strength_of(
                connection, record, to_microseconds(self.now()), self.engine.settings_file.current.language
            )

    def revise(
        self, id: str, action: Revision, value: str = "", *, author: Author = "human", session: str | None = None
    ) -> Memory:
        """`value` is the new text to correct or supersede it with, the id that it is replaced by, or its date."""
        require_choice(action, Revision, "action")
        view = self.place(session).view
        with self.engine.database.write() as connection:
            record = revising.named(connection, view, require_text(id, "id"))
            memory = revising.revise(
                connection, view, record, action, require_text(value, "value"), author, self.now()
            ).memory()
        self.engine.after_write(view, [memory.id])
        return memory

    def associations(self, words: str, k: int = 10, *, session: str | None = None) -> list[Association]:
        """The concepts that these words lead to, the strongest link first."""
        with self.engine.index(self.place(session), None) as index, self.engine.database.read() as connection:
            return associations.named(connection, index, require_text(words, "words"), k)

    def sleep(self, *, session: str | None = None) -> Slept:
        """Consolidate what is new in this workspace. The service does that unasked."""
        with self.engine.database.unreplaced():
            place = self.place(session)
            return self.engine.sleep(place.view, self.now()) if place.exists else Slept({}, [], [])

    def appraise(self, text: str) -> Appraisal:
        """How a text feels. It changes nothing."""
        return self.temperament().appraise(require_text(text, "text"))

    def feeling(self, *, session: str | None = None) -> Feeling:
        return self.temperament(session).feeling()

    def judge(
        self, question: str, options: Sequence[Option | str], stakes: Stakes = "medium", *, session: str | None = None
    ) -> Judgment:
        """Weigh up to six options by remembered outcomes, the user's rules and the persona's traits."""
        require_choice(stakes, Stakes, "stakes")
        weighed = [
            option if isinstance(option, Option) else Option(require_text(option, "options")) for option in options
        ]
        return self.temperament(session).judge(require_text(question, "question"), weighed, stakes)

    def recall(
        self,
        query: str,
        k: int = 10,
        *,
        mode: Mode = "search",
        rehearse: bool = False,
        all_workspaces: bool = False,
        session: str | None = None,
    ) -> Recall:
        """The best `k` memories, even when `unsure`. With `rehearse`, a confident top hit counts as used."""
        if not isinstance(k, int) or not 1 <= k <= MAX_HITS:
            raise InputError(f"`k` must be a whole number from 1 to {MAX_HITS}")
        require_choice(mode, Mode, "mode")
        place = self.place(session)
        if all_workspaces:
            place = replace(place, view=View(place.view.mind, None))
        with self.engine.searching(place, require_text(query, "query"), session, self.now()) as ready:
            hits = ready.search.answer(mode, k) if ready.search else []
            probe = ready.search.probe(hits) if ready.search else None
        if place.view.mind == UNKNOWN and place.mind != DEFAULT_MIND:
            ready.troubles.append(f"This home has no mind named {place.mind}. `xinhu minds` lists those that it has.")
        if rehearse and hits and hits[0].confidence >= SURE:
            strength.rehearse(self.engine.database, hits, to_microseconds(self.now()))
        return Recall(hits, not any(hit.confidence >= SURE for hit in hits), ready.troubles, probe)

    def context(
        self, message: str, session: str | None = None, *, peek: bool = False, expires: float = math.inf
    ) -> Context:
        """The session's stable text, and a note for this message if anything is worth saying.

        The note's memories then count as in view, unless there is no session, or it is a `peek`, or the host has
        stopped waiting: `expires` is when it will, in seconds of the system clock.
        """
        require_text(message, "message")
        if (place := self.place(session)).absence:
            return Context("", "")
        if self.engine.meet(self.locator.root):
            place = self.place(session)
        lasting = session is not None and not peek
        if lasting and not place.exists:
            place = self.place(session, create=True)
        silent = place.paused or self.engine.settings_file.current.quality == "low"
        now = self.now()
        with self.engine.searching(place, "" if silent else message, session, now, unasked=True) as ready:
            turn = Turn(place.view, ready.index.revision, session or "", now)
            persona = self.engine.persona(ready.connection, place.view, place.mind, session)
            assembly = Assembly(ready.connection, ready.index, turn, persona, place.paused)
            said = assembly.note(opening := assembly.opening(), message, ready.search)
        if lasting and time.time() < expires:
            turns.record(self.engine.database, turn, opening, said)
        return Context(opening.stable, said.note, said.hits, ready.troubles + opening.problems)

    def stable(self, session: str, *, expires: float = math.inf) -> str:
        """Start or resume a session: its stable text alone, with the index made ready for its first turn."""
        # An edited rule belongs in the stable text, but a session does not wait while a large mirror is built.
        if self.stable_given(session) is None and self.engine.keeper.mirror.is_free_within(_MIRROR_WAIT_SECONDS):
            self.engine.tend_mirror()
        self.engine.meet(self.locator.root)
        place = self.place(session, create=True)
        turn = self.turn(place, session)
        opening = self._open(place, turn, self.engine.encoder())
        if time.time() < expires:
            turns.record(self.engine.database, turn, opening, turns.Said())
        return opening.stable

    def stable_given(self, session: str) -> str | None:
        """The stable text that the session already has, if any."""
        view = self.place(session).view
        with self.engine.database.read() as connection:
            found = sessions.find(connection, view, session)
        return found.stable if found else None

    def stable_problems(self) -> list[str]:
        """What a new session's stable text would have to leave out."""
        place = self.place()
        return self._open(place, self.turn(place, ""), None).problems

    def compacted(self, session: str) -> None:
        """Tell the mind that the session's earlier turns and notes have left the model's view."""
        if (place := self.place(session)).exists:
            turns.reset_view(self.engine.database, self.turn(place, session))

    def forget(self, id: str, *, erase: bool = False, preview: bool = False, session: str | None = None) -> Removal:
        """Hide a memory, its source and its echoes until `restore`, or `erase` them. `preview` only lists them."""
        remove = removal.erase if erase else removal.forget
        view = self.place(session).view
        result = remove(self.engine.database, view, require_text(id, "id"), preview=preview)
        if result.done:
            self.engine.after_write(view)
        return result

    def restore(self, id: str, *, session: str | None = None) -> list[Memory]:
        """Bring back a forgotten memory, and those forgotten with it."""
        return removal.unforget(self.engine.database, self.place(session).view, require_text(id, "id"))

    def now(self) -> datetime:
        return require_aware(self._clock(), "clock()")

    def place(self, session: str | None = None, *, create: bool = False) -> Place:
        return self.locator.locate(self.engine.settings_file.current, session, create=create)

    def turn(self, place: Place, session: str) -> Turn:
        return Turn(place.view, place.revision, session, self.now())

    def temperament(self, session: str | None = None, *, create: bool = False) -> Temperament:
        return Temperament(self.engine, self.place(session, create=create), session, self.now())

    def _open(self, place: Place, turn: Turn, encoder: Encoder | None) -> Opening:
        with self.engine.index(place, encoder) as index, self.engine.database.read() as connection:
            persona = self.engine.persona(connection, place.view, place.mind, turn.session)
            return Assembly(connection, index, turn, persona, place.paused).opening()
