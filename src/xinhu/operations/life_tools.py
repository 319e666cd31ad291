"""The model's tools for what lies ahead and behind: intentions, skills, the journal and sleep."""

from typing import Annotated, Literal

from xinhu.operations import prospects, reflecting
from xinhu.operations.registry import MODEL, Call, Done, operation
from xinhu.operations.tools import quoted, write_as_model
from xinhu.values import JournalKind

_MOST_LISTED, _PAGE_LINES, _SKILL_CHARS, _LINE_CHARS = 20, 40, 6000, 4000


@operation(MODEL)
def memory_intend(
    call: Call,
    action: Annotated[
        Literal["remind", "promise", "list", "done", "dropped", "kept", "broken"], "The last four close one."
    ],
    text: Annotated[str, "What to bring up, or what was promised."] = "",
    triggers: Annotated[list[str], "Words that bring it up."] = [],  # noqa: B006  (never changed)
    due: Annotated[str, "Such as 明天三点, every Friday, ISO 8601."] = "",
    who: Annotated[str, "Who promised."] = "user",
    to: Annotated[str, "To whom."] = "",
    id: Annotated[str, "The one to close."] = "",
) -> Done:
    """Have a later note remind the user, on a trigger or when due; record a promise; list or close either."""
    from xinhu.memory.prospects import intention

    match action:
        case "list":
            return Done(quoted(call, prospects.intentions(call).memories[:_MOST_LISTED]) or "There are none.")
        case "remind":
            memory = write_as_model(call, intention(text, triggers, prospects.moment(call, due)))
        case "promise":
            memory = write_as_model(call, prospects.promise_draft(call, text, who, to, due))
        case _:
            memory = call.mind.revise(id, action, author="model", session=call.session)
    return Done(quoted(call, [memory]))


@operation(MODEL)
def memory_skill(
    call: Call,
    action: Annotated[Literal["save", "get", "list"], "Saving a name again replaces it."],
    title: Annotated[str, "Its name; for get, its name or id."] = "",
    text: Annotated[str, "The steps."] = "",
    triggers: Annotated[list[str], "Words that bring it up; by default its name."] = [],  # noqa: B006  (never changed)
    resident: Annotated[bool, "Always in view. Waits for the user's approval."] = False,
) -> Done:
    """Keep a way of doing something that worked. It comes back when a message holds a trigger."""
    if action == "list":
        return Done(quoted(call, prospects.of_kinds(call, "skill")[:_MOST_LISTED], 120) or "There are none.")
    if action == "get":
        found = call.mind.show(title, session=call.session)
        return Done(
            quoted(call, [found], _SKILL_CHARS)
            if (found.kind, found.state) == ("skill", "active")
            else "That is no skill in use."
        )
    memory = write_as_model(call, prospects.skill_draft(title, text, triggers, resident))
    if memory.state == "pending":
        return Done(f"[{memory.id}] waits for the user: {call.way_to_approve(memory.id)} accepts it.")
    prospects.retire_namesakes(call, memory)
    return Done(f"Saved the skill [{memory.id}].")


@operation(MODEL)
def memory_journal(
    call: Call,
    page: Annotated[reflecting.Page, "log: a day's episodes. last: the last session. journey: a month."],
    period: Annotated[str, "Such as yesterday or 上个月."] = "",
    write: Annotated[str, "A new diary, narration or thought entry. None is ever injected."] = "",
) -> Done:
    """Read the journal, or write in it."""
    from xinhu.context.wording import frame, one_line
    from xinhu.memory.writing import Draft
    from xinhu.values import require_choice

    if write:
        require_choice(page, JournalKind, "page")
        return Done(f"Wrote [{write_as_model(call, Draft(write, page, 'workspace')).id}].")  # type: ignore[arg-type]
    lines = reflecting.journal(call, page, period).lines[-_PAGE_LINES:]
    return Done(frame([f"- {one_line(line, _LINE_CHARS)}" for line in lines]) or "Nothing.")


@operation(MODEL)
def memory_sleep(call: Call) -> Done:
    """Consolidate recent memories now, and get any new insights. It also happens unasked."""
    slept = call.mind.sleep(session=call.session)
    counts = ", ".join(f"{name} {count}" for name, count in slept.counts.items())
    said = f"Slept: {counts}. Receipt {slept.receipts[-1].hash[:12]}." if slept.receipts else "Nothing is new."
    return Done("\n".join(filter(None, [said, quoted(call, slept.insights[:5]), *slept.degraded])))
