"""A day's episodes, and its diary."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import groupby

from sqlalchemy import Connection

from xinhu.language.wordlists import load
from xinhu.memory import episodes
from xinhu.memory.bench import Bench
from xinhu.memory.digests import Digest
from xinhu.memory.journal import common_topics
from xinhu.memory.writing import Draft
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, memories
from xinhu.values import Details

_EPISODES_IN_A_DIARY = 12


def episodes_of(bench: Bench, messages: Sequence[Record]) -> list[Digest]:
    """All of each day of each session that these messages are from."""
    by_session: dict[str, list[Record]] = defaultdict(list)
    for message in messages:
        by_session[message.session or ""].append(message)
    found: list[Digest] = []
    for name, new in by_session.items():
        touched, times = {item.moment.date() for item in new}, [item.at for item in new]
        around = memories.c.at.between(min(times) - DAY, max(times) + DAY)
        with bench.look() as (connection, index):
            said = records.newest(connection, records.in_session(bench.view, name), records.IS_ACTIVE, around)[::-1]
            by_day = (list(run) for day, run in groupby(said, lambda item: item.moment.date()) if day in touched)
            runs = [run for day in by_day for run in episodes.split(index, day)]
        for run in runs:
            if account := episodes.account_of(run):
                draft = Draft(account.text, "episode", "workspace", details=Details(title=", ".join(account.topics)))
                found.append(Digest(f"{_prefix(run[0].moment.date())}{run[0].id}", draft, run[0].moment, run, name))
    return found


def drop_outgrown(connection: Connection, view: View, current: Sequence[Digest]) -> None:
    """A message that arrives late can move the bounds between episodes."""
    citing = records.derived_from(connection, (source.key for digest in current for source in digest.sources))
    subjects = {digest.subject for digest in current}
    found = records.by_keys(connection, sorted(citing)).values()
    if old := [item.key for item in found if item.kind == "episode" and item.subject not in {None, *subjects}]:
        records.change(connection, view.mind, old, **records.TOMBSTONE)


def diaries(connection: Connection, view: View, changed: Sequence[Digest]) -> list[Digest]:
    found = []
    for day in sorted({digest.at.date() for digest in changed}):
        of_day = memories.c.subject.between(_prefix(day), f"{_prefix(day)}zzzzzzzzzzzz")
        lived = records.with_subject(connection, view, of_day)
        if lived := sorted((item for item in lived if item.state == "active"), key=lambda item: item.at):
            found.append(Digest(f"diary {day}", Draft(_entry(lived), "diary", "workspace"), lived[-1].moment, lived))
    return found


def _prefix(day: date) -> str:
    return f"episode{day:%Y%m%d}"


def _entry(lived: Sequence[Record]) -> str:
    words = episodes.words_for(" ".join(item.text for item in lived[:_EPISODES_IN_A_DIARY]))
    lines = [f"{item.moment:%H:%M} {item.text} [{item.id}]" for item in lived[:_EPISODES_IN_A_DIARY]]
    if len(lived) > len(lines):
        lines.append(words["more"].format(len(lived) - len(lines)))
    failed = tuple(table["failed"] for table in load("journal").values())
    reflection = words["reflection"].format(
        episodes=len(lived), failures=sum(item.text.endswith(failed) for item in lived)
    )
    topics = common_topics(lived, 4)
    return "\n".join(
        [*lines, f"{reflection} {words['about'].format(words['comma'].join(topics))}" if topics else reflection]
    )
