"""Taking feedback back."""

from xinhu.errors import InputError
from xinhu.operations.memories import MemoryId
from xinhu.operations.registry import PERSON, Call, Done, operation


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
