"""Drawing rules, profile facts, reminders and promises from a person's message, and lifting the rules it takes back."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from xinhu.language import rules
from xinhu.language.claims import claims_in
from xinhu.language.overturning import overturns
from xinhu.language.reminders import commitments
from xinhu.language.statements import notice
from xinhu.language.traits import Trait
from xinhu.memory import revising, strength, truth
from xinhu.memory.writing import Draft, put
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import GLOBAL, MINUTE, memories
from xinhu.values import STANDING_KINDS

_JUST_SAID = 15 * MINUTE


@dataclass(frozen=True, slots=True)
class Noticed:
    message: Record
    drafts: list[Draft]
    may_lift: bool


def read(messages: Sequence[Record]) -> list[Noticed]:
    """The messages that have anything for `take_in`. This is the slow part, so it needs no transaction."""
    found = []
    for message in messages:
        if message.kind == "message" and message.role == "user" and message.state == "active":
            drafts = [] if message.traits & Trait.FILLER else _drafts(message)
            if (may_lift := rules.may_lift(message.text)) or drafts:
                found.append(Noticed(message, drafts, may_lift))
    return found


def _drafts(message: Record) -> list[Draft]:
    promised = list(commitments(message.text, message.moment))
    stated = [item for item in notice(message.text) if not any(item.text in other.text for other in promised)]
    return [
        *(Draft(item.text, item.kind, "workspace", details=item.details) for item in promised),
        *(Draft(item.text, item.kind, "global" if item.travels else "workspace") for item in stated),
    ]


def take_in(connection: Connection, view: View, noticed: Noticed) -> None:
    """Doing it again for the same message changes nothing."""
    message = records.by_keys(connection, [noticed.message.key])[noticed.message.key]
    if message.state != "active" or message.noticed or _shares_the_chat(connection, view, message):
        return
    records.retouch(connection, {message.key: {"noticed": True}})
    standing = standing_memories(connection, view)
    lifted = _lift(connection, standing, message) if noticed.may_lift else []
    if noticed.may_lift:
        _call_off(connection, view, message)
    for draft in noticed.drafts:
        if draft.kind not in STANDING_KINDS:
            put(connection, view, draft, message.moment, "human", message, "noticed", role="user")
        elif not any(rules.only_lifts(draft.text, rule.text) for rule in lifted):
            _lay_down(connection, view, draft, message, [item for item in standing if item not in lifted])


def standing_memories(connection: Connection, view: View) -> list[Record]:
    return records.newest(connection, view.covers(), memories.c.kind.in_(STANDING_KINDS), records.IS_CURRENT)


def weigh_against(connection: Connection, new: Record, said_in: Record, standing: Sequence[Record]) -> None:
    """Settle how a new rule or profile fact stands to the others. History may be imported after the present."""
    for other in standing:
        if other.key == new.key or (new.ref and (other.session, other.ref) == (new.session, new.ref)):
            continue
        old, later, words = (other, said_in, new.text) if other.at <= new.at else (new, other, other.text)
        if _is_exception(old, new if old is other else other):
            continue
        match rules.relation(old.text, words):
            case "replaces":
                truth.supersede(connection, old, later)
            case "disputes":
                truth.dispute(connection, old, later)


def _is_exception(old: Record, new: Record) -> bool:
    """A workspace's own rule outranks a global one there, and leaves it alone elsewhere."""
    return (old.workspace_key == GLOBAL) != (new.workspace_key == GLOBAL) and old.kind != "profile"


def _shares_the_chat(connection: Connection, view: View, message: Record) -> bool:
    """Where several named people write as the user, there is no telling whose rules and profile these are."""
    if message.speaker is None or message.session is None:
        return False
    others = records.in_session(view, message.session), memories.c.role == "user", memories.c.speaker != message.speaker
    return bool(records.newest(connection, *others, limit=1))


def _lift(connection: Connection, standing: Sequence[Record], message: Record) -> list[Record]:
    earlier = [rule for rule in standing if rule.at <= message.at]
    if rules.lifts_the_last(message.text):
        lifted = [rule for rule in earlier if rule.session == message.session and message.at - rule.at <= _JUST_SAID][
            :1
        ]
    else:
        if rules.stays_here(message.text):
            earlier = [rule for rule in earlier if rule.workspace_key != GLOBAL]
        claims = claims_in(message.text)
        named = rules.lifted_by(claims, [rule.text for rule in earlier])
        lifted = [earlier[place] for place in named]
        # Which way was chosen is not plain, so the model is given both the rule and the later words.
        for rule in earlier:
            if rule.kind == "rule" and rule not in lifted and any(overturns(claim, rule.text) for claim in claims):
                truth.dispute(connection, rule, message)
    for rule in lifted:
        settle = truth.dispute if rules.lifts_only_part(rule.text, message.text) else truth.supersede
        settle(connection, rule, message)
    return lifted


def _call_off(connection: Connection, view: View, message: Record) -> None:
    unfired = (
        memories.c.kind == "intention",
        records.IS_CURRENT,
        memories.c.settled_at.is_(None),
        memories.c.at <= message.at,
    )
    waiting = records.newest(connection, view.covers(), *unfired)
    if (place := rules.cancelled(message.text, [item.text for item in waiting])) is not None:
        revising.revise(connection, view, waiting[place], "dropped", "", "human", message.moment)


def _lay_down(connection: Connection, view: View, draft: Draft, message: Record, standing: Sequence[Record]) -> None:
    for rule in standing:
        reaches = rule.workspace_key == GLOBAL or draft.scope != "global"
        if reaches and rule.settled_at is None and rules.relation(rule.text, draft.text) == "repeats":
            strength.use(connection, rule.key, "restated", message.at)
            records.cite(connection, rule.key, [message.key])
            return
    record = put(connection, view, draft, message.moment, "human", message, "noticed", role="user")
    weigh_against(connection, record, message, standing)
