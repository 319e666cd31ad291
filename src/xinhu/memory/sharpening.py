"""What the optional model is asked, and how far it is believed: an item counts only if it quotes its source."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection

from xinhu.errors import InputError
from xinhu.index.index import Index
from xinhu.language.script import fold, language_of
from xinhu.language.statements import is_personal, stated
from xinhu.llm.prompts import SYSTEM, Item, items_in, transcript
from xinhu.memory import digests, noticing, truth
from xinhu.memory.digests import Digest
from xinhu.memory.quotes import own_statement, squeeze
from xinhu.memory.rivals import pairings
from xinhu.memory.writing import Draft, put, put_quoted
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.values import STANDING_KINDS

_EARLIER_SHOWN = 12
_SHORTEST_QUOTE, _SHORTEST_ID = 4, 6
_SUMMARY_CHARS = 400


def prompt_for(connection: Connection, index: Index, keys: Sequence[int]) -> tuple[str, str] | None:
    said = _current(connection, keys)
    pairs = (pair for item in said if item.role == "user" for pair in pairings(connection, index, item))
    ranked = sorted(pairs, key=lambda pair: -(pair.cosine or 0))
    earlier = list({pair.record.key: pair.record for pair in ranked if pair.record.key not in keys}.values())
    if not any(item.role == "user" for item in said):
        return None
    return SYSTEM, transcript([item.memory() for item in said], [item.memory() for item in earlier[:_EARLIER_SHOWN]])


def take_answer(connection: Connection, view: View, keys: Sequence[int], answer: str) -> tuple[int, str | None]:
    """How many items were taken in, and why the others were not. No reason repeats the answer, which is not kept."""
    items, said = items_in(answer), _current(connection, keys)
    if items is None:
        return 0, "The answer was not JSON with `items`." if answer.strip() else "The answer was empty."
    refused = Counter[str]()
    for item in items:
        try:
            _take_item(connection, view, said, item)
        except InputError as error:
            refused[str(error)] += 1
    reasons = "; ".join(f"{count} {reason}" for reason, count in refused.items())
    return len(items) - refused.total(), f"Of {len(items)} items, {reasons}." if refused else None


def _current(connection: Connection, keys: Sequence[int]) -> list[Record]:
    return [item for _, item in sorted(records.by_keys(connection, keys).items()) if item.is_current]


def _take_item(connection: Connection, view: View, said: Sequence[Record], item: Item | None) -> None:
    if item is None:
        raise InputError("had the wrong shape")
    # A shortened id will do, since it is the quote that proves the source.
    wanted = item.source.strip("[] ").lower()
    named = [each for each in said if len(wanted) >= _SHORTEST_ID and each.id.startswith(wanted)]
    if len(named) != 1:
        raise InputError("named no message of the job")
    (source,) = named
    if len(squeeze(item.quote)) < _SHORTEST_QUOTE or squeeze(item.quote) not in squeeze(source.text):
        raise InputError("did not quote their source")
    if item.type == "summary":
        return _summarise(connection, view, said, item.text)
    words = own_statement(source.text, item.quote) if source.role == "user" else None
    if not words or not any(
        squeeze(item.quote)[:_SHORTEST_QUOTE] in squeeze("".join(each.clauses)) for each in stated(source.text)
    ):
        raise InputError("quoted no statement of the user's own")
    if item.type == "change":
        return _supersede(connection, view, item.old, source)
    travels = item.type == "profile" and is_personal(fold(words))
    draft = Draft(words, item.type, "global" if travels else "workspace")
    if item.type in STANDING_KINDS:
        record = put_quoted(connection, view, draft, source, source.moment)
        noticing.weigh_against(connection, record, source, noticing.standing_memories(connection, view))
    else:
        put(connection, view, draft, source.moment, "model", source, role="user")
    return None


def _summarise(connection: Connection, view: View, said: Sequence[Record], text: str) -> None:
    if not 0 < len(text.strip()) <= _SUMMARY_CHARS:
        raise InputError("had a summary that was empty or too long")
    if language_of(text) not in {language_of(item.text) for item in said if item.role == "user"}:
        raise InputError("were in another language than the conversation")
    draft = Draft(text, "summary", "workspace").cleaned(said[0].session)
    digests.keep(
        connection, view, Digest(f"summary {said[0].id}", draft, said[-1].moment, said, said[0].session, author="model")
    )


def _supersede(connection: Connection, view: View, old_id: str, source: Record) -> None:
    old = records.find(connection, old_id.strip("[] ").lower())
    if old is None or not view.holds(old.mind_key, old.workspace_key) or old.at >= source.at or old.state != "active":
        raise InputError("named no earlier memory")
    # Taking a rule away is for the person to confirm.
    drawn = records.by_keys(connection, [old.key, *records.derived_from(connection, [old.key])]).values()
    if any(item.kind in STANDING_KINDS for item in drawn):
        truth.dispute(connection, old, source)
    else:
        truth.supersede(connection, old, source)
