"""Intentions, promises and skills."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from xinhu.errors import InputError
from xinhu.operations.memories import Memories
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.values import Details, Hit, Memory

if TYPE_CHECKING:
    from xinhu.language import due as due_times
    from xinhu.memory.writing import Draft

Triggers = Annotated[list[str] | None, "Words that bring it up when a message holds them. May be repeated."]
Due = Annotated[str, "When it is due, such as tomorrow 3pm, every Monday 9am, 下周五 or 2027-03-05T15:00."]
_TERMS_CHARS = 200


@operation(PERSON)
def intend(
    call: Call, text: Annotated[str, "What to be reminded of."], trigger: Triggers = None, due: Due = ""
) -> Memory:
    """Be reminded in a note, on a trigger or at a time, whichever comes first: once, unless the time repeats."""
    from xinhu.memory.prospects import intention

    return call.mind.write(intention(text, trigger or (), moment(call, due)), call.session)


@operation(PERSON)
def promise(
    call: Call,
    text: Annotated[str, "What was promised."],
    who: Annotated[str, "Who promised."] = "user",
    to: Annotated[str, "To whom."] = "",
    due: Due = "",
) -> Memory:
    """Keep a promise card. It never fades, and is brought up when it is due. `settle` says how it ended."""
    return call.mind.write(promise_draft(call, text, who, to, due), call.session)


@operation(PERSON)
def intentions(call: Call, all: Annotated[bool, "Those that are over too."] = False) -> Memories:
    """List the open intentions and promises."""
    found = of_kinds(call, "intention", "promise")
    return Memories([item for item in found if all or _is_open(item)])


@operation(PERSON)
def skill(
    call: Call,
    title: Annotated[str, "Its name. A skill of the same name is superseded."],
    text: Annotated[str, "How it is done."],
    trigger: Triggers = None,
    resident: Annotated[bool, "Put it in every session's stable text."] = False,
) -> Memory:
    """Write down a way of doing something. It costs nothing until a message holds a trigger, by default its name."""
    memory = call.mind.write(skill_draft(title, text, trigger, resident), call.session)
    retire_namesakes(call, memory)
    return memory


def terms_of(memory: Hit | Memory) -> str:
    """To follow its text: between whom a promise is, and what brings a reminder up."""
    from xinhu.context.wording import one_line

    details = memory.details
    found = (
        details.who and " to ".join(filter(None, (f"by {details.who}", details.to_whom))),
        details.triggers and f"on: {', '.join(details.triggers)}",
    )
    return "".join(f" ({one_line(each, _TERMS_CHARS)})" for each in found if each)


def retire_namesakes(call: Call, new: Memory) -> None:
    """A model's skill does not take the place of a person's."""
    for old in of_kinds(call, "skill"):
        may_replace = new.author == "human" or (old.author != "human" and not old.details.resident)
        if old.id != new.id and old.details.title == new.details.title and may_replace:
            call.mind.revise(old.id, "replaced_by", new.id, session=call.session)


def skill_draft(title: str, text: str, triggers: list[str] | None, resident: bool) -> Draft:
    from xinhu.memory.writing import Draft

    if not title.strip():
        raise InputError("Give the skill a `title`.")
    return Draft(
        text, "skill", "workspace", details=Details(title, triggers=tuple(triggers or [title]), resident=resident)
    )


def promise_draft(call: Call, text: str, who: str, to: str, due: str) -> Draft:
    from xinhu.memory.prospects import timed
    from xinhu.memory.writing import Draft

    return Draft(text, "promise", "workspace", details=replace(timed(moment(call, due)), who=who, to_whom=to))


def moment(call: Call, words: str) -> due_times.Due | None:
    from xinhu.language.due import due_of
    from xinhu.language.script import storable

    return due_of(storable(words), call.mind.now()) if words.strip() else None


def of_kinds(call: Call, *kinds: str) -> list[Memory]:
    from xinhu.store import records
    from xinhu.store.tables import memories

    wanted = call.mind.place(call.session).view.covers(), memories.c.kind.in_(kinds), records.IS_CURRENT
    with call.engine.database.read() as connection:
        return [item.memory() for item in records.newest(connection, *wanted)]


def _is_open(item: Memory) -> bool:
    return item.details.outcome is None or (item.kind, item.details.outcome) == ("promise", "fired")
