"""The model's tools for its state, its persona and its judgment. None of them writes to a card."""

from typing import Annotated, Literal, get_args

from xinhu.errors import InputError
from xinhu.operations import feeling, persona, reflecting
from xinhu.operations.registry import MODEL, Call, Done, operation
from xinhu.operations.tools import quoted
from xinhu.values.temper import Option, Preset, Stakes

Stated = Literal["correction", "repeat", "preference"]


@operation(MODEL)
def mind_state(
    call: Call,
    of: Annotated[Literal["feeling", "trace", "lake", "rhythm", "continuity"], "rhythm: the user's hours."] = "feeling",
    event: Annotated[str, "Something to appraise and be moved by."] = "",
) -> Done:
    """Look at your own state. Let it shape your tone; do not announce it."""
    if of == "feeling":
        temperament = call.mind.temperament(call.session, create=True)
        if event:
            temperament.undergo(event)
        return Done(feeling.described(temperament.feeling()))
    if of == "trace":
        return Done(feeling.feelings(call).text)
    if of != "lake":
        return Done((reflecting.rhythm(call) if of == "rhythm" else reflecting.continuity(call)).text)
    lake = reflecting.lake(call)
    return Done(f"{reflecting.by_ring(lake)}\n{quoted(call, lake.brightest, 120)}".strip())


@operation(MODEL, approval={"action": ["activate"]})
def mind_persona(
    call: Call,
    action: Annotated[
        Literal["show", "activate", Stated, "belief", "tone", "portrait", "refute"],
        "correction, repeat (a repeated mistake) and preference need `quote`. belief, tone and portrait need "
        "`evidence` of 3 messages, 2 days and 2 scenes.",
    ],
    text: Annotated[str, "The lesson; a card or preset to activate; an entry's id to refute."] = "",
    quote: Annotated[str, "The user's exact words."] = "",
    evidence: Annotated[list[str], "Ids of the user's messages."] = [],  # noqa: B006  (never changed)
    against: Annotated[list[str], "Ids of those that disagree."] = [],  # noqa: B006  (never changed)
) -> Done:
    """See your persona, or grow it from what the user said."""
    from xinhu.memory.writing import require_on_record
    from xinhu.persona import proposals
    from xinhu.store import records

    if action == "show":
        return Done(
            f"{persona.persona(call).text}\nCards: {', '.join(row.name for row in persona.card_list(call).cards)}."
        )
    if action == "activate":
        preset = next((name for name in get_args(Preset) if name == text), None)
        return persona.preset(call, preset, "session") if preset else persona.card_activate(call, text, "session")
    session, now = call.require_session(), call.mind.now()
    place = call.mind.place(session, create=True)
    with call.engine.database.write() as connection:
        require_on_record(connection, place, session)
        if action == "refute":
            proposals.refute(connection, place.view, records.by_id(connection, place.view, text), against, now)
            return Done("It weighs less now.")
        if action in get_args(Stated):
            entry = proposals.stated(connection, place.view, session, action, text, quote, now)
        else:
            entry = proposals.evidenced(connection, place.view, action, text, evidence, against, now)
    if entry is None:
        raise InputError("That entry waits for the user, or they have rolled it back.")
    waits = f" It waits for the user: {call.way_to_approve(entry.id)}." if entry.state == "pending" else ""
    return Done(f"Kept as [{entry.id}].{waits}")


@operation(MODEL, effect="reads")
def mind_judge(
    call: Call,
    question: Annotated[str, "What to decide."],
    options: Annotated[list[Option], "Up to 6. Numbers run from 0 to 1."],
    stakes: Annotated[Stakes, "How much rides on it."] = "medium",
) -> Done:
    """Weigh options by remembered outcomes and the user's rules before a risky step."""
    found = call.mind.judge(question, options, stakes, session=call.session)
    lines = (
        " ".join([f"- {item.text}:", "VETOED" if item.vetoed else str(item.score), str(item.terms), *item.evidence])
        for item in found.options
    )
    verdict = f"Choice: {found.choice or 'none of these'} ({found.system}, {found.confidence:.0%} sure)."
    verdict += f" Gut: {found.gut}; conflict {found.conflict:.2f}." if found.gut else ""
    return Done("\n".join([verdict, *found.reasons, *lines, f"First: {' '.join(found.checklist)}"]))
