"""Noticing standing rules, profile facts and tastes in a person's own words."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal

from xinhu.language.homes import moves_no_home
from xinhu.language.own_words import GAP, clauses, own_sentences
from xinhu.language.script import CJK, fold, weight
from xinhu.language.terms import terms_of
from xinhu.language.weights import Features, saved, weigh
from xinhu.language.wordlists import regex_of, regexes_of

SORTS = "rule", "manner", "profile"
SURE = 0.5
_PLAIN, _CONTINUES = 0.6, 0.3
_LONGEST = 320
_TRAVELLING_TOPICS = frozenset({"name", "language", "health", "diet", "home"})
_OUTLASTS_THE_MOMENT = frozenset({"always", "every", "we_do", "convention"})
_CUES, _TOPICS, _SETTINGS = (regexes_of("statements", name) for name in ("cues", "topics", "settings"))
_TOKEN = re.compile(rf"[{CJK}]|[^\W\d_{CJK}]+|\d")
_QUOTED = re.compile(r""""[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》|`[^`]*`""")
_EDGES = " \t\r\n,;，；、:：-–—"


def _shows(name: str, folded: str) -> bool:
    return regex_of("statements", name).search(folded) is not None


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    kind: Literal["rule", "taboo", "profile", "preference"]
    travels: bool
    """Whether it holds in every workspace."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """The clauses of a sentence that state something, as they were typed."""

    clauses: list[str]
    before: str
    setting: frozenset[str]
    """What the rest of the message shows: a program being specified, say, or a stopgap."""

    def features(self) -> list[Features]:
        """Of each clause and then, if there are several, of all together. A clause is read in the light of the rest."""
        rows = [features_of(text) for text in (*self.clauses, *["".join(self.clauses)] * (len(self.clauses) > 1))]
        around = [name for name in _CUES if name in rows[-1]]
        for row in rows:
            setting = self.setting if "lasting" not in rows[-1] else {f"{name}, but lasting" for name in self.setting}
            part = "person" if row["any topic"] else "other"
            row |= {f"near {name}": 1.0 for name in around if name not in row} | {
                f"in {name}: {part}": 1.0 for name in setting
            }
        return rows


def stated(message: str) -> Iterator[Sentence]:
    """What is left without questions, suppositions, jokes and other people's words."""
    sentences = own_sentences(message)
    if _shows("jokes", whole := fold("".join(sentences))):
        return
    setting = frozenset(name for name, pattern in _SETTINGS.items() if pattern.search(whole))
    setting |= {"several sentences"} if sum(bool(sentence.strip()) for sentence in sentences) > 1 else set()
    for before, sentence in pairwise(["", *sentences]):
        folded = fold(sentence)
        if GAP in sentence or weight(sentence) > 2 * _LONGEST or not _TOKEN.search(folded):
            continue
        parts = [sentence[start:end] for start, end in clauses(sentence)]
        kept = []
        for number, part in enumerate(parts, start=1):
            plain = regex_of("statements", "tag").sub("", fold(part))
            asks = _shows("asks", plain) or (number == len(parts) and "?" in plain[-3:] and not _shows("tag", folded))
            if _shows("supposes", plain) and not _shows("begs", plain):
                break
            if _shows("begs", plain) or not asks:
                kept.append(part)
            elif kept:
                break
        if kept:
            yield Sentence(kept, "" if GAP in before else before, setting)


def features_of(text: str) -> Features:
    folded = _QUOTED.sub(" quoted ", regex_of("statements", "opener").sub("", fold(text)))
    cues = [name for name, pattern in (_CUES | _TOPICS).items() if pattern.search(folded)]
    tokens = ["^", *_TOKEN.findall(folded.lower().replace("'", "")), "$"]
    grams = {*tokens[1:-1], *map(" ".join, pairwise(tokens))}
    return {
        "bias": 1,
        "short": float(len(terms_of(folded)) < 2),
        "long": min(weight(folded) / 150, 2),
        "any topic": float(not _TOPICS.keys().isdisjoint(cues)),
        **dict.fromkeys(cues, 1.0),
        **{f"{first} & {second}": 0.5 for first, second in combinations(cues, 2)},
        **{f"'{gram}": 2.5 / math.sqrt(len(grams) + 8) for gram in grams},
    }


def chances(features: Features, weights: dict[str, dict[str, float]]) -> dict[str, float]:
    odds = {sort: math.exp(min(weigh(weights[sort], features), 30)) for sort in SORTS}
    return {sort: value / (1 + sum(odds.values())) for sort, value in odds.items()}


def notice(message: str, weights: dict[str, dict[str, float]] | None = None, sure: float = SURE) -> list[Statement]:
    found: list[Statement] = []
    for sentence in stated(message):
        judged = _judge(sentence, weights or saved("statements"))
        new = [*_rules(sentence, judged, sure), *_profile(sentence, judged, sure)] or list(_tastes(sentence))
        found += (item for item in new if terms_of(item.text) and weight(item.text) <= _LONGEST)
    # A rule that points back has taken in the sentence before it.
    return [item for item in found if not any(item.text in other.text and item.text != other.text for other in found)]


def _judge(sentence: Sentence, weights: dict[str, dict[str, float]]) -> list[dict[str, float]]:
    """The fitted chances, less what is hearsay, over, or only for now."""
    rows = sentence.features()
    whole = rows[-1]
    is_hearsay = "reported" in whole or "past_rule" in whole
    judged = []
    for row in rows:
        found = chances(row, weights)
        is_passing = "for_now" in whole and _OUTLASTS_THE_MOMENT.isdisjoint(row) and "lasting" not in whole
        if _is_plainly_a_rule(row, sentence) and (shortfall := _PLAIN - found["rule"] - found["manner"]) > 0:
            found[max(("rule", "manner"), key=found.__getitem__)] += shortfall
        if is_hearsay or is_passing or "fragment" in row:
            found["rule"] = found["manner"] = 0
        if "given_up" in whole or "figurative" in row or "named_other" in row or "dream" in sentence.setting:
            found["profile"] = 0
        judged.append(found)
    return judged


def _is_plainly_a_rule(row: Features, sentence: Sentence) -> bool:
    """An order that opens with "always" or "never" needs no weighing, unless it is a maxim or a requirement."""
    return "orders" in row and "maxim" not in row and "spec" not in sentence.setting


def topic_of(text: str) -> str | None:
    folded = fold(text)
    return next((name for name, pattern in _TOPICS.items() if pattern.search(folded)), None)


def is_personal(folded: str) -> bool:
    """Whether a profile fact may cross into other workspaces: one clause, on a subject that bears on all of them."""
    stays = any(_shows(name, folded) for name in ("of_the_work", "of_another", "as_a_subject"))
    stays |= _only_seems_a_fact(folded)
    is_of_a_topic = topic_of(folded) in _TRAVELLING_TOPICS or _shows("also_personal", folded)
    return is_of_a_topic and len(clauses(folded)) == 1 and not stays


def _only_seems_a_fact(folded: str) -> bool:
    """It has the words of a home, a name or the like, in another sense."""
    topic = topic_of(folded)
    if topic in _TRAVELLING_TOPICS and _shows(f"other_senses.{topic}", folded):
        return True
    return (topic == "home" and moves_no_home(folded)) or _shows("summons", folded)


def _is_of_the_work(folded: str) -> bool:
    """A rule that wrongly stays behind is said again; one that wrongly crosses has leaked. So one word is enough."""
    if _shows("of_the_work", folded):
        return True
    return not _shows("of_our_talk", folded) and any(term in saved("work-words") for term in terms_of(folded))


def _rules(sentence: Sentence, judged: list[dict[str, float]], sure: float) -> Iterator[Statement]:
    parts, scores = sentence.clauses, [each["rule"] + each["manner"] for each in judged]
    if max(scores) < sure:
        return
    anchors = [place for place in range(len(parts)) if scores[place] >= min(max(scores[: len(parts)]), _CONTINUES)]
    # "Never A and never B" is two rules, of which one may later be lifted.
    apart = len(anchors) > 1 and all(_CUES["orders"].search(fold(parts[place])) for place in anchors)
    best = judged[scores.index(max(scores))]
    for first, last in [(place, place) for place in anchors] if apart else [(anchors[0], anchors[-1])]:
        yield from _rule(sentence, first, last, best, anchors)


def _rule(sentence: Sentence, first: int, last: int, best: dict[str, float], anchors: list[int]) -> Iterator[Statement]:
    """The clauses from `first` to `last`, with those that lead into them or carry them on."""
    parts = sentence.clauses
    while first and _shows("leads", fold(parts[first - 1])):
        first -= 1
    while last + 1 < len(parts) and last + 1 not in anchors:
        if not (_shows("follows", fold(parts[last + 1])) or _shows("leads", fold(parts[last]))):
            break
        last += 1
    text = "".join(parts[first : last + 1])
    if _shows("points_back", fold(text)) or len(terms_of(_CUES["lasting"].sub("", fold(text)))) < 2:
        text = "".join(parts) if len(parts) > last - first + 1 else sentence.before + text
        if text == "".join(parts) and len(parts) == 1 and _shows("points_back", fold(text)):
            return
    folded = fold(text)
    personal = best["manner"] > 2 * best["rule"] and not _is_of_the_work(folded)
    personal &= not _shows("limited", fold("".join(parts[: last + 1])))
    kind: Literal["rule", "taboo"] = "taboo" if personal and _shows("taboo", folded) else "rule"
    yield Statement(_tidy(text), kind, personal or _shows("everywhere", fold("".join(parts))))


def _profile(sentence: Sentence, judged: list[dict[str, float]], sure: float) -> Iterator[Statement]:
    """Clause by clause, so that what crosses into other workspaces takes nothing else of its message along."""
    parts = sentence.clauses
    chosen = [part for part, each in zip(parts, judged, strict=False) if each["profile"] >= sure]
    if not chosen and judged[-1]["profile"] >= sure:
        chosen = [max(zip(parts, judged, strict=False), key=lambda pair: pair[1]["profile"])[0]]
    for text in (text for text in chosen if not _only_seems_a_fact(fold(text))):
        place = parts.index(text)
        travels = is_personal(fold(text)) and not _has_anothers_subject(parts[: place + 1])
        yield Statement(_tidy(text), "profile", travels)
        then = next(iter(parts[place + 1 :]), "")
        if then not in chosen and _shows("as_well", fold(then)):
            is_diet = _shows("abstains", fold(then)) and not _has_anothers_subject(parts[: place + 2])
            yield Statement(_tidy(then), "profile", (travels or is_diet) and not _shows("of_the_work", fold(then)))


def _has_anothers_subject(parts: list[str]) -> bool:
    """Whether the last clause, having no subject, takes that of an earlier one about somebody else."""
    for folded in map(fold, reversed(parts)):
        if _shows("of_another", folded) or _shows("a_character", folded):
            return True
        if _CUES["first_person"].search(folded):
            break
    return False


def _tastes(sentence: Sentence) -> Iterator[Statement]:
    for text in map(_tidy, sentence.clauses):
        if _shows("likes", fold(text)) and not _CUES["for_now"].search(fold(text)):
            yield Statement(text, "preference", travels=False)


def _tidy(text: str) -> str:
    return regex_of("statements", "opener").sub("", text).strip(_EDGES)
