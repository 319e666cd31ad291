"""From options in words, what is remembered of their like and the user's rules, to a choice with its reasons."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from xinhu.affect.state import State
from xinhu.errors import InputError
from xinhu.judgment import norms, weighing
from xinhu.judgment.weighing import Prospect
from xinhu.language.script import fold, language_of, storable
from xinhu.language.wordlists import load, regex_of
from xinhu.persona.traits import Temper
from xinhu.store.records import Record
from xinhu.values.temper import Judgment, Option, Stakes, Weighed

MOST_OPTIONS, _OPTION_CHARS = 6, 1000
_STAKES: dict[Stakes, float] = {"low": 0.25, "medium": 0.55, "high": 0.85}


@dataclass(frozen=True, slots=True)
class Outcome:
    """How something like an option once went, and how surely it is like it."""

    id: str
    valence: float
    confidence: float


def judge(
    question: str,
    options: Sequence[Option],
    stakes: Stakes,
    remembered: Callable[[str], list[Outcome]],
    standing: Sequence[Record],
    temper: Temper,
    state: State | None,
) -> Judgment:
    _check(options)
    words = load("judging")["words"][language_of(f"{question[:_OPTION_CHARS]} {options[0].text}")]
    outcomes = [remembered(option.text) for option in options]
    broken = [[rule for rule in standing if norms.breaks(option.text, rule.text)] for option in options]
    prospects = list(map(_prospect, options, outcomes, map(bool, broken), strict=True))
    level = _STAKES[
        "high" if _shows("dangerous", question) or not all(item.reversible for item in prospects) else stakes
    ]
    terms = [weighing.terms_of(prospect, temper, level, state) for prospect in prospects]
    weighed = [
        Weighed(
            option.text,
            round(sum(parts.values()), 3),
            parts,
            weighing.is_vetoed(prospect),
            [item.id for item in past],
            [rule.id for rule in against],
        )
        for option, prospect, parts, past, against in zip(options, prospects, terms, outcomes, broken, strict=True)
    ]
    gut = (
        max(range(len(options)), key=lambda place: prospects[place].gut * prospects[place].evidence)
        if any(outcomes)
        else None
    )
    allowed = sorted((item for item in weighed if not item.vetoed), key=lambda item: -item.score)
    choice = next(iter(allowed), None)
    system: Literal["gut", "deliberate", "vetoed"] = "deliberate"
    if gut is not None and weighed[gut].vetoed:
        system = "vetoed"
    elif gut is not None and not weighing.must_deliberate(prospects, temper, level):
        system, choice = "gut", weighed[gut]
    return Judgment(
        choice=choice.text if choice else None,
        system=system,
        confidence=_confidence(choice, allowed),
        gut=None if gut is None else options[gut].text,
        conflict=weighing.conflict(prospects),
        options=weighed,
        reasons=_reasons(choice, weighed, words),
        checklist=_checklist(prospects[weighed.index(choice)], temper, words) if choice else [words["ask"]],
    )


def _check(options: Sequence[Option]) -> None:
    if not 1 <= len(options) <= MOST_OPTIONS or not all(
        0 < len(option.text.strip()) <= _OPTION_CHARS for option in options
    ):
        raise InputError(f"Give 1 to {MOST_OPTIONS} options, each of 1 to {_OPTION_CHARS:,} characters.")
    if not all(
        value is None or 0 <= value <= 1 for option in options for value in (option.benefit, option.risk, option.effort)
    ):
        raise InputError("`benefit`, `risk` and `effort` run from 0 to 1.")


def _shows(name: str, text: str) -> bool:
    return regex_of("judging", name).search(fold(storable(text[:_OPTION_CHARS]))) is not None


def _prospect(option: Option, outcomes: Sequence[Outcome], breaks_a_rule: bool) -> Prospect:
    """What the caller has not estimated is read from the option's words."""
    text = option.text
    dangerous = _shows("dangerous", text) and not (_shows("refrains", text) or _shows("slight", text))
    novel, careful = _shows("novel", text), _shows("careful", text)
    risk = 0.1 if careful else 0.6 if dangerous else 0.35 if novel else 0.2
    sureness = sum(item.confidence for item in outcomes)
    return Prospect(
        benefit=0.5 if option.benefit is None else option.benefit,
        risk=risk if option.risk is None else option.risk,
        effort=(0.8 if _shows("laborious", text) else 0.3) if option.effort is None else option.effort,
        novelty=float(novel),
        togetherness=float(_shows("together", text)),
        reversible=not dangerous if option.reversible is None else option.reversible,
        breaks_a_rule=breaks_a_rule,
        gut=sum(item.valence * item.confidence for item in outcomes) / sureness if outcomes else 0,
        evidence=sureness / (sureness + 1),
    )


def _confidence(choice: Weighed | None, allowed: Sequence[Weighed]) -> float:
    """Its share of the softmax, and less when nothing is remembered."""
    if choice is None:
        return 0
    return round(
        (1 if choice.evidence else 0.5) / sum(math.exp(4 * (item.score - choice.score)) for item in allowed), 2
    )


def _reasons(choice: Weighed | None, weighed: Sequence[Weighed], words: dict[str, Any]) -> list[str]:
    reasons = [words["vetoed"].format(option=item.text, rule=item.rules[0]) for item in weighed if item.vetoed]
    rivals = sorted((item for item in weighed if item is not choice and not item.vetoed), key=lambda item: -item.score)
    if choice and rivals:
        leads = {name: choice.terms.get(name, 0) - rivals[0].terms.get(name, 0) for name in words["terms"]}
        best = [name for name in sorted(leads, key=lambda name: -leads[name])[:2] if leads[name] > 0]
        said = words["and"].join(f"{words['terms'][name]} ({leads[name]:+.2f})" for name in best)
        reasons.append(words["ahead"].format(rival=rivals[0].text, terms=said) if best else words["level"])
    if choice and choice.rules:
        reasons.append(words["against"].format(rule=choice.rules[0]))
    return [*reasons, *([] if any(item.evidence for item in weighed) else [words["no_evidence"]])]


def _checklist(prospect: Prospect, temper: Temper, words: dict[str, Any]) -> list[str]:
    """A deeper planner goes further down the list, but nobody skips what cannot be undone or breaks a rule."""
    needed = [words["back_up"]] * (not prospect.reversible) + [words["ask"]] * (
        prospect.breaks_a_rule or not prospect.reversible
    )
    return [*needed, *words["steps"][: temper.planning_depth]]
