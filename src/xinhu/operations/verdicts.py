"""Taking feedback back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from xinhu.errors import InputError
from xinhu.operations.memories import MemoryId
from xinhu.operations.registry import PERSON, Call, Done, operation

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from xinhu.store.feed import AnyRow


def given_on(connection: "Connection", memory_key: int) -> "Sequence[AnyRow]":
    """The oldest first."""
    from sqlalchemy import select

    from xinhu.store.tables import verdicts

    given = select(*verdicts.c["key", "verdict", "workspace_key"]).where(verdicts.c.memory_key == memory_key)
    return connection.execute(given.order_by(verdicts.c.revision)).all()


@operation(PERSON)
def unfeedback(call: Call, id: MemoryId) -> Done:
    """Take back the latest feedback on a memory, yours or a model's."""
    from sqlalchemy import delete

    from xinhu.memory.revising import named
    from xinhu.store import feed, tables, verdicts

    place, database = call.mind.place(call.session), call.engine.database
    with database.write() as connection:
        if not (given := given_on(connection, named(connection, place.view, id).key)):
            raise InputError("There is no feedback on that memory.")
        connection.execute(delete(tables.verdicts).where(tables.verdicts.c.key == given[-1].key))
        revision = feed.next_revision(connection, place.view.mind)
    # An index only appends, so the two that may hold this verdict read theirs anew.
    for view in (replace(place.view, workspace=key) for key in (given[-1].workspace_key, None)):
        there = replace(place, view=view, revision=revision)
        with call.engine.index(there, None) as index, database.read() as connection:
            index.verdicts = verdicts.between(connection, view, 0, index.revision)
    return Done(f"The verdict “{given[-1].verdict}” is taken back.")
