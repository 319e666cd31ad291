"""Replaying what mattered most against the past: what keeps coming up is an insight, what keeps working a skill."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np
from sqlalchemy import Connection

from xinhu.index.index import Index
from xinhu.index.speakers import USER
from xinhu.language.concepts import concepts_of, fingerprint, head_term, main_concepts
from xinhu.language.natures import ToolCall, tool_call_in
from xinhu.language.terms import hash_terms
from xinhu.language.traits import Trait
from xinhu.language.wordlists import regex_of
from xinhu.memory import episodes
from xinhu.memory.bench import Bench, likeness, sharing_terms, slot_of
from xinhu.memory.digests import Digest
from xinhu.memory.writing import Draft
from xinhu.store import records
from xinhu.store.feed import View
from xinhu.store.records import Record
from xinhu.store.tables import DAY, memories
from xinhu.values import Details

_RECURS = 3
_SCHEMA_DAYS, _SCHEMA_SPAN = 6, 28 * DAY
_ALIKE = 0.5
_CANDIDATES, _CLUSTER, _CONCEPTS = 60, 12, 8
_REQUESTS_PER_STRETCH, _CALLS_OF_A_TURN, _STEPS = 12, 40, 4


def is_telling(record: Record) -> bool:
    return record.kind == "message" and record.role == "user" and record.is_current and not record.traits & Trait.FILLER


def chosen(fresh: Sequence[Record], most: int) -> list[Record]:
    """Prioritised replay: the weighty and the stirring first."""
    return sorted(filter(is_telling, fresh), key=lambda item: (-item.importance - item.charge, -item.at))[:most]


def learn(bench: Bench, seeds: Sequence[Record], messages: Sequence[Record]) -> list[Digest]:
    in_order = sorted(
        (item for item in messages if item.role != "assistant"), key=lambda item: (item.session, item.key)
    )
    requests = [item for item, then in pairwise(in_order) if is_telling(item) and then.role == "tool"]
    requests = requests[-_REQUESTS_PER_STRETCH:]
    learnt: dict[str, Digest] = {}
    for seed in {item.key: item for item in (*requests, *seeds)}.values():
        if any(source.key == seed.key for digest in learnt.values() for source in digest.sources):
            continue
        with bench.look() as (connection, index):
            if len(cluster := _cluster(connection, index, seed)) >= _RECURS:
                digest = _skill(connection, bench.view, cluster) or _insight(connection, cluster)
                learnt |= {digest.subject: digest} if digest else {}
    return list(learnt.values())


def _cluster(connection: Connection, index: Index, seed: Record) -> list[Record]:
    """The seed and its like from other sessions, one of each, oldest first."""
    concepts, slot = concepts_of(episodes.gist_of(seed)), slot_of(index, seed.key)
    rarest = sorted(concepts, key=lambda word: -concepts[word])[:_CONCEPTS]
    if slot is None or not rarest:
        return []
    terms = np.unique(np.array(hash_terms(filter(None, map(head_term, rarest))), np.uint32))
    slots, shared = sharing_terms(index, terms)
    own = shared[slots == slot].sum()
    usable = index.active.values[slots] & (index.role.values[slots] == USER) & (shared >= 0.25 * own)
    best = np.argsort(-shared[usable], kind="stable")[:_CANDIDATES]
    slots, shared = slots[usable][best], shared[usable][best]
    cosines = likeness(index, slot, slots)
    slots = slots[shared >= 0.6 * own if cosines is None else cosines >= _ALIKE]
    by_session = {int(index.session.values[other]): other for other in [*slots.tolist()[::-1], slot]}
    if len(by_session) < _RECURS:
        return []
    found = records.by_keys(connection, index.key.values[list(by_session.values())].tolist()).values()
    cluster = sorted((item for item in found if item.is_current and episodes.gist_of(item)), key=lambda item: item.at)
    return cluster if len(cluster) <= _CLUSTER else [cluster[0], *cluster[1 - _CLUSTER :]]


def _topic(cluster: Sequence[Record], most: int) -> list[str]:
    return main_concepts(map(episodes.gist_of, cluster), most, in_at_least=max(_RECURS, 3 * len(cluster) // 4))


def _insight(connection: Connection, cluster: Sequence[Record]) -> Digest | None:
    first, last = cluster[0], cluster[-1]
    days, topic = len({item.moment.date() for item in cluster}), _topic(cluster, 3)
    if days < _RECURS or len(topic) < 2:
        return None
    words = episodes.words_for(episodes.gist_of(last))
    text = words["insight"].format(
        topic=f"“{words['comma'].join(topic)}”",
        days=days,
        first=first.moment,
        last=last.moment,
        opening=episodes.gist_of(first),
        latest=episodes.gist_of(last),
    )
    subject = _subject_so_far(connection, cluster) or f"insight {fingerprint(' '.join(sorted(topic)))}"
    is_schema = days >= _SCHEMA_DAYS and last.at - first.at >= _SCHEMA_SPAN
    return Digest(
        subject,
        Draft(text, "insight", "workspace", details=Details(title=words["comma"].join(topic))),
        last.moment,
        cluster,
        is_schema=is_schema,
    )


def _subject_so_far(connection: Connection, cluster: Sequence[Record]) -> str | None:
    """That of an insight which already rests on two of these."""
    citing = Counter(key for item in cluster for key in records.derived_from(connection, [item.key]))
    found = records.by_keys(connection, [key for key, count in citing.items() if count > 1]).values()
    return next((item.subject for item in found if item.kind == "insight" and item.is_digest and item.subject), None)


def _skill(connection: Connection, view: View, cluster: Sequence[Record]) -> Digest | None:
    """The calls that each of several like requests came off with. Their output is no part of it."""
    turns = [(request, calls) for request in cluster if (calls := _calls_after(connection, view, request))]
    if len(turns) < _RECURS:
        return None
    counts = Counter(call for _, calls in turns for call in calls)
    steps = [call for call in turns[-1][1] if counts[call] >= max(_RECURS, 0.6 * len(turns))][:_STEPS]
    turns = [(request, calls) for request, calls in turns if calls.keys() >= set(steps)]
    topic = _topic([request for request, _ in turns], 2)
    if not steps or len(turns) < _RECURS or not topic:
        return None
    latest, spelt = turns[-1][0], "; ".join(f"{call.name}({call.arguments})" for call in steps)
    gist = episodes.gist_of(latest)
    text = episodes.words_for(gist)["skill"].format(request=gist, times=len(turns), steps=spelt)
    sources = [source for request, calls in turns for source in (request, *map(calls.__getitem__, steps))]
    draft = Draft(text, "skill", "workspace", details=Details(triggers=(" ".join(topic),)))
    return Digest(f"skill {fingerprint(spelt)}", draft, latest.moment, sources)


def _calls_after(connection: Connection, view: View, request: Record) -> dict[ToolCall, Record]:
    """The calls of its turn that did something and worked, in order. None at all if the turn ended in failure."""
    after = records.in_session(view, request.session or ""), memories.c.key > request.key, records.IS_ACTIVE
    turn = takewhile(lambda item: item.role != "user", records.oldest(connection, *after, limit=_CALLS_OF_A_TURN))
    calls = [(call, item) for item in turn if item.role == "tool" and (call := tool_call_in(item.text))]
    if not calls or calls[-1][0].failed:
        return {}
    only_looks = regex_of("natures", "only_looks").search
    return {call: item for call, item in calls if not call.failed and not only_looks(f"{call.name}({call.arguments}")}
