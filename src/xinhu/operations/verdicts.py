"""Verdicts on recalls, and how well recall has done by them."""

from dataclasses import dataclass
from typing import Annotated

from xinhu.errors import InputError
from xinhu.operations.finding import show, why
from xinhu.operations.memories import MemoryId
from xinhu.operations.registry import PERSON, Call, Done, operation
from xinhu.values import Author, Verdict

_FEWEST_VERDICTS = 10


@dataclass(frozen=True, slots=True)
class Score:
    verdicts: int
    recall_at: dict[int, float]
    text: str


@operation(PERSON, positional=("id",))
def feedback(
    call: Call,
    query: Annotated[str, "The query that was asked."],
    verdict: Annotated[Verdict, "hit: the memory was right. miss: it should have been found. wrong: it should not."],
    id: Annotated[str | None, "The memory. A miss may leave it out."] = None,
) -> Done:
    """Judge a recall. Like queries then put that memory first, or last."""
    return judge(call, query, verdict, id, "human")


def judge(call: Call, query: str, verdict: Verdict, id: str | None, author: Author) -> Done:
    from xinhu.recall.feedback import record_verdict

    if not query.strip():
        raise InputError("Give the query that was asked.")
    if id is None and verdict != "miss":
        raise InputError(f"Give the id of the memory that was {'right' if verdict == 'hit' else 'wrong'}.")
    id = show(call, id).id if id else None
    rank = why(call, query, id).rank if id else None
    place = call.mind.place(call.session, create=True)
    record_verdict(call.engine.database, place.view, query, verdict, id, rank, author, call.mind.now())
    return Done(
        "Noted." if id is None else f"Noted: like queries will put it {'last' if verdict == 'wrong' else 'first'}."
    )


@operation(PERSON)
def unfeedback(call: Call, id: MemoryId) -> Done:
    """Take back the latest feedback on a memory, yours or a model's."""
    from xinhu.memory.revising import named
    from xinhu.store import verdicts

    view = call.view()
    with call.engine.database.write() as connection:
        if not (given := verdicts.given_on(connection, named(connection, view, id).key)):
            raise InputError("There is no feedback on that memory.")
        key, verdict = given.popitem()
        verdicts.withdraw(connection, view.mind, key)
    return Done(f"The verdict “{verdict}” is taken back.")


@operation(PERSON)
def score(call: Call) -> Score:
    """Show how well recall has done by your own verdicts."""
    from xinhu.store import verdicts

    mind = call.mind.place(call.session).view.mind
    with call.engine.database.read() as connection:
        ranks = verdicts.ranks(connection, mind)
    if len(ranks) < _FEWEST_VERDICTS:
        return Score(
            len(ranks),
            {},
            f"{len(ranks)} hits and misses so far; a figure needs {_FEWEST_VERDICTS}. See `xinhu feedback`.",
        )
    shares = {k: sum(rank is not None and rank <= k for rank in ranks) / len(ranks) for k in (1, 3, 10)}
    figures = ", ".join(f"recall@{k} {share:.0%}" for k, share in shares.items())
    return Score(len(ranks), shares, f"Over {len(ranks)} verdicts: {figures}.")
