"""Sleep, the journal, and the mind as a whole."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Literal

from xinhu.operations.finding import AllWorkspaces, Limit, checked_limit, list_
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.values import Association, JournalKind, Lake, Memory, Receipt, Slept

Page = Literal["log", "last", "journey", JournalKind]
_BAR = " ▁▂▃▄▅▆▇█"


@dataclass(frozen=True, slots=True)
class Pages:
    lines: list[str]
    text: str
    day: date | None = None
    """The one that a log is of, when no period was asked for."""


@dataclass(frozen=True, slots=True)
class DailyRhythm:
    """`hours` has, for each hour of the day, the share of active days on which the user wrote in it."""

    days: int
    hours: list[float]
    likely_back: datetime | None
    text: str


@dataclass(frozen=True, slots=True)
class Continuity:
    ok: bool
    text: str
    receipts: list[Receipt]


@dataclass(frozen=True, slots=True)
class Associations:
    associations: list[Association]


@operation(PERSON, in_process=True)
def sleep(call: Call) -> Slept:
    """Consolidate what is new in this workspace now. The service does it every 12 turns, and when idle."""
    return call.mind.sleep(session=call.session)


@operation(PERSON)
def lake(
    call: Call, limit: Annotated[int, "How many of the brightest to show."] = 8, all_workspaces: AllWorkspaces = False
) -> Lake:
    """Glimpse the lake: each ring's memories, how bright they are, and how many have sunk."""
    from xinhu.memory.lake import glimpse
    from xinhu.store.tables import to_microseconds

    view, now = call.view(all_workspaces), to_microseconds(call.mind.now())
    with call.engine.database.read() as connection:
        return glimpse(connection, view, now, checked_limit(limit))


def by_ring(found: Lake) -> str:
    rings = "; ".join(f"{band.ring} {band.memories} ({band.sunk} sunk)" for band in found.bands)
    return f"Memories by ring: {rings}."


@operation(PERSON)
def associations(call: Call, words: Annotated[str, "A name or a concept."], k: Limit = 10) -> Associations:
    """Show which concepts this one leads to."""
    return Associations(call.mind.associations(words, checked_limit(k), session=call.session))


@operation(PERSON, command="journal read", positional=("page",))
def journal(
    call: Call,
    page: Annotated[Page, "log: episodes. last: the last session. journey: a month. Or entries of that kind."] = "log",
    period: Annotated[str, "By default the last day with talk for the log, this month for the journey."] = "",
) -> Pages:
    """Read the journal."""
    from xinhu.memory import journal as journals
    from xinhu.recall.tally import stored_during

    place, now, day = call.mind.place(call.session), call.mind.now(), None
    if page in ("diary", "narration", "thought"):
        entries = list_(call, page, period or None, limit=7).memories[::-1]
        lines = [f"{item.at.astimezone(now.tzinfo):%Y-%m-%d} [{item.id}]\n{item.text}" for item in entries]
        return Pages(lines, "\n\n".join(lines) or "Nothing.")
    with call.engine.index(place, None) as index, call.engine.database.read() as connection:
        if page == "log":
            day = None if period else journals.last_day_of_talk(connection, place.view, now)
            lines = journals.log(connection, index, place.view, stored_during(period or str(day), now), now)
        elif page == "journey":
            language = call.engine.settings_file.current.language
            lines = journals.journey(connection, place.view, stored_during(period or "this month", now), language)
        else:
            last = journals.last_session(connection, index, place.view, call.session or "", now)
            lines = (
                [f"{last.at:%Y-%m-%d} [{id}] {line}" for id, line in zip(last.ids, last.lines, strict=True)]
                if last
                else []
            )
    return Pages(lines, "\n".join(lines) or "Nothing.", day)


@operation(PERSON, command="journal write")
def journal_write(
    call: Call,
    text: Annotated[str, "The entry."],
    kind: Annotated[JournalKind, "None is ever injected. Only a diary entry is searched, as a last resort."] = "diary",
) -> Memory:
    """Write in the journal."""
    from xinhu.memory.writing import Draft

    return call.mind.write(Draft(text, kind, "workspace"), call.session)


@operation(PERSON)
def rhythm(call: Call) -> DailyRhythm:
    """Show when you are usually here, by the last eight weeks, and when you are likely to be back."""
    from xinhu.memory.rhythm import rhythm_in

    with call.engine.index(call.mind.place(call.session), None) as index:
        found = rhythm_in(index, call.mind.now())
    bars = "".join(_BAR[round(share * (len(_BAR) - 1))] for share in found.hours)
    back = (
        f"Likely back by {found.likely_back:%a %Y-%m-%d %H}:59." if found.likely_back else "Too irregular to say more."
    )
    return DailyRhythm(
        found.days, found.hours, found.likely_back, f"Active on {found.days} days. 0h |{bars}| 24h. {back}"
    )


@operation(PERSON)
def continuity(
    call: Call,
    limit: Limit = 5,
    accept: Annotated[bool, "Accept an older copy of the database that you put back."] = False,
) -> Continuity:
    """Check the chain of sleep's receipts, and show the latest."""
    from xinhu.memory.sleep import chain

    database, mind = call.engine.database, call.mind.place(call.session).view.mind
    if accept:
        chain.accept(database, mind)
    with database.read() as connection:
        receipts = chain.latest(connection, mind, checked_limit(limit))
    if problem := chain.find_break(database, mind):
        return Continuity(False, f"The chain is broken. {problem}", receipts)
    return Continuity(True, f"The chain is whole over {receipts[0].number if receipts else 0} sleeps.", receipts)
