"""`/xinhu` in a host's chat box: the person's own line to the operations, with no model in between."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, get_args

from xinhu.operations import feeling, finding, memories, persona, places, prospects, reflecting, revising, sessions
from xinhu.operations.registry import HOST, Call, Done, operation
from xinhu.values import STANDING_KINDS, Hit, Injection, Kind, Memory, Outcome
from xinhu.values.temper import Preset

_LINE_CHARS = 200
_ID = re.compile(r"\[?[a-z0-9]{12}\]?")


def _listed(items: Iterable[Hit | Memory | Injection], heading: str = "", otherwise: str = "Nothing.") -> str:
    from xinhu.context.wording import marks, one_line

    def line(item: Hit | Memory | Injection) -> str:
        remarks = "" if isinstance(item, Injection) else marks(item, "en")
        title = f"{item.details.title}: " if not isinstance(item, Injection) and item.kind == "skill" else ""
        terms = "" if isinstance(item, Injection) else prospects.terms_of(item)
        return f"- [{item.id}] {item.at:%Y-%m-%d}{remarks} {one_line(title + item.text, _LINE_CHARS)}{terms}"

    lines = list(map(line, items))
    return "\n".join(filter(None, [heading, *lines])) if lines else otherwise


def _recall(call: Call, query: str) -> str:
    found = finding.recall(call, query, k=5)
    return "\n".join([_listed(found.hits, "No sure match. The closest:" if found.unsure else ""), *found.degraded])


def _quality(call: Call, level: str) -> str:
    if level.lower() not in ("low", "high", "max"):
        return "Usage: /xinhu quality low|high|max"
    call.engine.settings_file.save("quality", level.lower())
    return f"Quality is now {call.engine.settings_file.current.quality}."


def _review(call: Call, _: str) -> str:
    found = revising.review(call)
    pairs = [item for conflict in found.conflicts for item in (conflict.older, conflict.newer) if item]
    parts = (
        _listed(found.pending, "Waiting for `approve ID` or `reject ID`:", ""),
        _listed(pairs, "In conflict; `confirm ID` keeps both:", ""),
        _listed(found.noticed, "Noticed and in force; `confirm ID`, or `reject ID` if it is no rule:", ""),
    )
    return "\n".join(filter(None, [*parts, *found.degraded])) or "Nothing."


def _one_of(choices: Any, usage: str, run: Callable[[Call, Any], str]) -> Callable[[Call, str], str]:
    def checked(call: Call, word: str) -> str:
        known = get_args(choices)
        return run(call, word.lower()) if word.lower() in known else f"Usage: /xinhu {usage} {'|'.join(known)}"

    return checked


def _settle(outcome: Outcome, call: Call, id: str) -> str:
    return _listed([revising.settle(call, id, outcome)], "Settled:")


def _trace(call: Call, id: str) -> str:
    found = finding.trace(call, id)
    kin = _listed(found.sources, "Came from:", ""), _listed(found.derived, "Led to:", "")
    return "\n".join(filter(None, [_listed([found.memory]), found.history, *kin]))


def _lake(call: Call, _: str) -> str:
    found = reflecting.lake(call)
    return _listed(found.brightest, f"{reflecting.by_ring(found)} The brightest:")


def _id_and_text(rest: str) -> tuple[str, str]:
    id, _, text = rest.partition(" ")
    return id, text


_COMMANDS: dict[str, Callable[[Call, str], str]] = {
    "status": lambda call, _: places.status(call).text,
    "off": lambda call, _: sessions.session_pause(call).text,
    "on": lambda call, _: sessions.session_resume(call).text,
    "claim": lambda call, _: places.workspace_claim(call).text,
    "release": lambda call, _: places.workspace_release(call).text,
    "mind NAME": lambda call, name: sessions.session_bind(call, name).text,
    "recall QUERY": _recall,
    "story SUBJECT": lambda call, subject: _listed(finding.story(call, subject).hits),
    "quality low|high|max": _quality,
    "remember TEXT": lambda call, text: _listed([memories.remember(call, text)], "Remembered:"),
    "rule TEXT": lambda call, text: _listed([memories.remember(call, text, "rule")], "A rule for this workspace:"),
    "forget ID": lambda call, id: _listed(memories.forget(call, id).memories, "Forgotten:"),
    "unforget ID": lambda call, id: _listed(memories.unforget(call, id).memories, "Restored:"),
    "injected": lambda call, _: _listed(sessions.injected(call).injections, "Shown to this session:"),
    "review": _review,
    "rules": lambda call, _: _listed(prospects.of_kinds(call, *STANDING_KINDS)[::-1], "In force here:"),
    "confirm ID": lambda call, id: _listed([revising.confirm(call, id)], "Confirmed:"),
    "reinstate ID": lambda call, id: _listed([revising.reinstate(call, id)], "Current again:"),
    "correct ID TEXT": lambda call, rest: _listed([revising.correct(call, *_id_and_text(rest))], "Corrected:"),
    "supersede ID TEXT": lambda call, rest: _listed([revising.supersede(call, *_id_and_text(rest))], "Now:"),
    "intentions": lambda call, _: _listed(prospects.intentions(call).memories, "Open:"),
    **{f"{outcome} ID": partial(_settle, outcome) for outcome in get_args(Outcome)},
    "reopen ID": lambda call, id: _listed([revising.reopen(call, id)], "Open again:"),
    "sink ID": lambda call, id: revising.sink(call, id).text,
    "doubt ID": lambda call, id: _listed([revising.doubt(call, id)], "In doubt:"),
    "trace ID": _trace,
    "list KIND": _one_of(Kind, "list", lambda call, kind: _listed(finding.list_(call, kind).memories)),
    "lake": _lake,
    "journal PAGE": _one_of(reflecting.Page, "journal", lambda call, page: reflecting.journal(call, page).text),
    "preset NAME": _one_of(Preset, "preset", lambda call, name: persona.preset(call, name, "session").text),
    "mood": lambda call, _: feeling.described(feeling.mood(call)),
    "persona": lambda call, _: persona.persona(call).text,
    "card NAME": lambda call, name: persona.card_activate(call, name, "session").text,
    "today": lambda call, _: reflecting.journal(call).text,
    "sleep": lambda call, _: _listed(reflecting.sleep(call).insights, "Slept. New insights:", "Slept."),
    "approve ID": lambda call, id: _listed([memories.approve(call, id)], "Approved:"),
    "reject ID": lambda call, id: revising.reject(call, id).text,
}


def is_short_command(line: str) -> bool:
    """A bare command, or one with an id: no sentence about Xinhu looks like that."""
    word, *rest = line.lower().split()
    return word in _COMMANDS if not rest else f"{word} ID" in _COMMANDS and bool(_ID.fullmatch(" ".join(rest)))


@operation(HOST)
def slash(call: Call, line: Annotated[str, "What the person typed after /xinhu."] = "") -> Done:
    """Run a chat command."""
    word, *rest = line.split(maxsplit=1) or ["status"]
    for usage, run in _COMMANDS.items():
        name, _, argument = usage.partition(" ")
        if name == word.lower():
            return Done(run(call, "".join(rest).strip()) if rest or not argument else f"Usage: /xinhu {usage}")
    return Done(f"Usage: /xinhu {' | '.join(_COMMANDS)}")
