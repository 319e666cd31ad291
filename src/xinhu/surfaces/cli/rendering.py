"""Results, as they come in JSON, laid out for a person."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from xinhu.operations import (
    companion,
    demo,
    doctor,
    feeling,
    finding,
    importing,
    keeping,
    memories,
    persona,
    places,
    reflecting,
    revising,
    sessions,
    setup,
)
from xinhu.values import Appraisal, Context, Feeling, Hints, Judgment, Lake, Memory, Recall, Removal, Slept

Json = dict[str, Any]
Parts = Iterator[RenderableType]

# Stored text must not be able to move the cursor or retitle the window.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CELL_CHARS, _MOST_ROWS = 200, 100


def render(result_type: type, result: Json) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    warnings = (_text(sentence, "yellow") for sentence in result.get("degraded", []))
    for part in (*_LAYOUTS.get(result_type, _said)(result), *warnings):
        console.print(part, soft_wrap=isinstance(part, Text))


def _text(value: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("", "" if value is None else str(value)), style)


def _table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> RenderableType:
    columns = (Column(name, overflow="fold", no_wrap=name in {"id", "when"}) for name in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else _text(cell) for cell in row))
    return table if table.rows else _text("Nothing.")


def _day(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d}"


def _who(item: Json) -> str:
    if item["kind"] == "message":
        return str(item["speaker"] or item["role"])
    notes = [word for word in (item.get("scope"), item["author"]) if word in {"global", "model", "sleep", "import"}]
    return f"{item['kind']} ({', '.join(notes)})" if notes else str(item["kind"])


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _CELL_CHARS else f"{line[:_CELL_CHARS]}…"


def _marked(item: Json, text: str) -> Text:
    """The text, after what a reader must know before relying on it."""
    details = item["details"]
    marks = (
        item["superseded_by"] and f"outdated: see {item['superseded_by']}",
        item["disputed_by"] and f"may be outdated: see {item['disputed_by']}",
        details["doubted"] and "in doubt",
        details["triggers"] and f"on: {', '.join(details['triggers'])}",
        details["due"] and f"due {datetime.fromisoformat(details['due']).astimezone():%Y-%m-%d %H:%M}",
        details["to_whom"] and f"{details['who']} to {details['to_whom']}",
        details["outcome"],
    )
    title = _text(f"{details['title']}: " if details["title"] else "", "bold")
    why = _text(f" ({details['why']})" if details["why"] else "", "dim")
    return Text.assemble(_text("".join(f"[{mark}] " for mark in marks if mark), "yellow"), title, _text(text), why)


def _reasons(why: dict[str, float] | None) -> str:
    strongest = sorted((why or {}).items(), key=lambda part: -part[1])[:3]
    return ", ".join(f"{name} {value:+.1f}" for name, value in strongest if value > 0)


def _memory_table(items: list[Json]) -> RenderableType:
    return _table(
        ("id", "when", "from", "text"),
        ((item["id"], _day(item["at"]), _who(item), _marked(item, _brief(item["text"]))) for item in items),
    )


def _said(result: Json) -> Parts:
    yield _text(result["text"])


def _memory(memory: Json) -> Parts:
    place = f"{memory['session']}#{memory['ref']}" if memory["ref"] else None
    facts = memory["id"], _day(memory["at"]), _who(memory), place, memory["state"] != "active" and memory["state"]
    yield _text("  ".join(filter(None, facts)), "dim")
    yield _marked(memory, memory["text"])


def _recall(found: Json) -> Parts:
    if found["hits"] and found["unsure"]:
        yield _text("No sure match. The closest:", "yellow")
    rows = (
        (hit["id"], _day(hit["at"]), _who(hit), f"{hit['confidence']:.0%}", _marked(hit, " ".join(hit["text"].split())))
        for hit in found["hits"]
    )
    yield _table(("id", "when", "from", "sure", "text"), rows)
    if found["probe"]:
        yield _text(f"Something is close. Try again with: {found['probe']}")


def _explanation(result: Json) -> Parts:
    yield from _said(result)
    if hit := result["hit"]:
        yield _text(hit["text"], "cyan")
        parts = sorted(hit["why"].items(), key=lambda part: -part[1])
        yield _table(("part", "adds"), ((name, f"{value:+.2f}") for name, value in parts))


def _trace(result: Json) -> Parts:
    yield from _memory(result["memory"])
    yield _text(result["history"], "dim")
    yield from _sections({"Came from": result["sources"], "Led to": result["derived"], "Linked with": result["linked"]})


def _sections(lists: dict[str, list[Json]]) -> Parts:
    for heading, items in lists.items():
        if items:
            yield _text(f"\n{heading}", "bold")
            yield _memory_table(items)


def _review(result: Json) -> Parts:
    lists = {
        "Written by a model, and not in force (`xinhu approve ID`)": result["pending"],
        "In conflict (`xinhu supersede OLD --by NEW`, or `xinhu confirm OLD` if both hold)": [
            item for conflict in result["conflicts"] for item in conflict.values() if item
        ],
        "Noticed in your words or imported, and in force (`xinhu confirm ID`, or `xinhu forget ID`)": result["noticed"],
    }
    yield from _sections(lists) if any(lists.values()) else [_text("Nothing.")]


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _slept(result: Json) -> Parts:
    receipts = result["receipts"]
    yield _text(f"{_counts(result['counts'])}. Receipt {receipts[-1]['hash'][:12]}." if receipts else "Nothing is new.")
    yield from _sections({"Insights": result["insights"]})


def _lake(result: Json) -> Parts:
    rows = ((band["ring"], band["memories"], band["sunk"], f"{band['brightness']:.0%}") for band in result["bands"])
    yield _table(("ring", "memories", "sunk", "brightness"), rows)
    yield from _sections({"Brightest": result["brightest"]})


def _continuity(result: Json) -> Parts:
    yield from _said(result)
    rows = (
        (item["number"], _day(item["at"]), item["hash"][:12], _counts(item["counts"])) for item in result["receipts"]
    )
    yield _table(("", "when", "hash", "changed"), rows)


def _note(told: Json) -> Parts:
    yield _text(told["note"], "cyan") if told["note"] else _text("(no note)", "dim")
    for hit in told["hits"]:
        yield _text(f"why {hit['id']}: {hit['confidence']:.0%} sure; {_reasons(hit['why'])}", "dim")


def _context(told: Json) -> Parts:
    yield _text("Stable text", "bold")
    yield _text(told["stable"] or "(none: Xinhu is not present here; see `xinhu status`)")
    yield _text("\nThis turn's note", "bold")
    yield from _note(told)


def _removal(removal: Json) -> Parts:
    erasing = bool(removal["unreached"])
    done = "Erased:" if erasing else "Forgotten (`xinhu unforget ID` brings them back):"
    yield _text(done if removal["done"] else "These would go:", "bold")
    yield _memory_table(removal["memories"][:_MOST_ROWS])
    if (more := len(removal["memories"]) - _MOST_ROWS) > 0:
        yield _text(f"…and {more:,} more.")
    if removal["pending"]:
        yield _text("Pending: the text is still in the home's files. `xinhu doctor` finishes the job.", "yellow")
    if erasing:
        yield _text("\n- ".join(["Out of Xinhu's reach:", *removal["unreached"]]))


def _imported(result: Json) -> Parts:
    if result["found"] is not None:
        yield from _importable(result["found"])
        return
    extras = {
        "had changed in the source": result["updated"],
        "were already there": result["already_there"],
        "were empty, off the record or erased": result["not_kept"],
        "logs were unchanged": result["unchanged_files"],
    }
    added = f"{'Would add' if result['dry_run'] else 'Added'} {result['added']:,} {result['unit'] or 'memories'}"
    yield _text("; ".join([added, *(f"{count:,} {what}" for what, count in extras.items() if count)]) + ".")
    if landings := result["landings"]:
        rows = (
            (item["source"], f"{item['added']:,}", item["mind"], item["workspace"] or "global") for item in landings
        )
        yield _table(("from", "new", "mind", "workspace"), rows)
    notes = {
        f"Rules and profile facts put in force: {result['in_force']:,}.": result["in_force"],
        f"Waiting for your approval in `xinhu review`: {result['waiting']:,}.": result["waiting"],
        f"Personas, in use only after `xinhu card activate NAME`: {', '.join(result['cards'])}.": result["cards"],
    }
    yield from map(_text, [*(note for note, applies in notes.items() if applies), *result["advice"]])
    for reason in result["skipped"]:
        yield _text(f"Skipped {reason}", "yellow")
    if result["dry_run"]:
        yield _text("This was a dry run: nothing was imported.", "dim")


def _importable(found: list[Json]) -> Parts:
    for item in found:
        yield _text(f"{item['source']}\n  {item['command']}")
    advice = (
        "Add --dry-run to see what one would bring." if found else "Nothing to import was found in the usual places."
    )
    yield _text(f"{advice} Any file or folder can be named: `xinhu import PATH`.", "dim")


def _backups(result: Json) -> Parts:
    for item in result["backups"]:
        facts = f"{datetime.fromisoformat(item['at']):%Y-%m-%d %H:%M}  {item['bytes'] / 10**6:6.1f} MB"
        yield _text(f"{facts}  {'automatic' if item['automatic'] else 'snapshot '}  {item['path']}")
    if not result["backups"]:
        yield _text("None yet. `xinhu backup` makes one.")


def _diagnosis(result: Json) -> Parts:
    rows = (
        (
            _text("ok", "green") if check["ok"] else _text("FIX", "bold red"),
            check["name"],
            f"{check['detail']}\n{check['advice']}".strip(),
        )
        for check in result["checks"]
    )
    yield _table(("", "check", "finding"), rows)


def _injections(result: Json) -> Parts:
    rows = (
        (item["id"], _day(item["at"]), item["session"], item["channel"], _brief(item["text"]), _reasons(item["why"]))
        for item in result["injections"]
    )
    yield _table(("id", "when", "session", "by", "text", "why"), rows)


def _workspaces(result: Json) -> Parts:
    presence = {True: "claimed", False: "released", None: ""}
    rows = (
        (item["id"], "\n".join(item["paths"]), item["mind"], presence[item["claimed"]]) for item in result["workspaces"]
    )
    yield _table(("id", "folders", "mind", "presence"), rows)


def _plain_table(result: Json) -> Parts:
    (items,) = result.values()
    yield _table(items[0] if items else (), (item.values() for item in items))


def _fields(result: Json) -> Parts:
    def spelt(value: object) -> object:
        return ", ".join(f"{name} {each}" for name, each in value.items()) if isinstance(value, dict) else value

    yield _table(("", ""), ((name.replace("_", " "), spelt(value)) for name, value in result.items()))


def _feeling_trace(result: Json) -> Parts:
    lines = [
        line | {"at": f"{datetime.fromisoformat(line['at']).astimezone():%m-%d %H:%M}"} for line in result["lines"]
    ]
    yield from _plain_table({"lines": lines})
    yield from _said(result)


def _judgment(result: Json) -> Parts:
    yield _text(f"{result['choice'] or 'None of these'} ({result['system']}, {result['confidence']:.0%} sure)", "bold")
    yield _text("\n".join(result["reasons"]))
    rows = (
        (
            item["text"],
            "vetoed" if item["vetoed"] else item["score"],
            ", ".join(f"{name} {value:+.2f}" for name, value in item["terms"].items()),
            " ".join(item["evidence"]),
        )
        for item in result["options"]
    )
    yield _table(("option", "score", "terms", "evidence"), rows)
    yield _text("\n- ".join(["First:", *result["checklist"]]))


def _demo(result: Json) -> Parts:
    yield _text(
        "What three earlier sessions left in a scratch home (the password and an off-the-record turn were cut)", "bold"
    )
    yield _memory_table(result["stored"])
    yield _text("\nToday, a new session starts with this stable text", "bold")
    yield _text(result["stable"], "dim")
    for turn in result["turns"]:
        yield _text(f"\n{turn['point']}", "bold")
        yield _text(f"> {turn['message']}")
        yield from _note(turn)
    yield _text("\nTo give DeepSeek Harness this memory: xinhu install dsh")
    yield _text("To see a year of such a memory in the dashboard: xinhu ui --demo", "bold")


def _companion(result: Json) -> Parts:
    hints = result["hints"]
    yield _text(f"{hints['emotion'].capitalize()}: {hints['feeling_line']}", "bold")
    yield _text(f"Tone {hints['tone']}, affinity {hints['affinity']:.1f}. dsh-pet is {result['dsh_pet']}.")
    columns = "id", "emotion", "origin", "weight", "answered", "ignored"
    rows = ((*(item[name] for name in columns), "retired" * item["retired"]) for item in result["actions"])
    yield _table((*columns, ""), rows)
    for job in result["unfinished"]:
        yield _text(f"A picture of {job['emotion']}: {job['problem'] or 'being made.'}", "yellow")
    for item in (*result["remarks"], *result["thoughts"]):
        yield _text(f"{_day(item['at'])} {item['text']}")


_LAYOUTS: dict[type, Callable[[Json], Parts]] = {
    Appraisal: _fields,
    Context: _context,
    Feeling: _fields,
    Hints: lambda result: iter([_text(f"{result['line']} ({result['emotion']})")]),
    Judgment: _judgment,
    companion.CompanionState: _companion,
    feeling.FeelingTrace: _feeling_trace,
    persona.Cards: _plain_table,
    Lake: _lake,
    Memory: _memory,
    Recall: _recall,
    Removal: _removal,
    Slept: _slept,
    demo.Demo: _demo,
    doctor.Diagnosis: _diagnosis,
    finding.Explanation: _explanation,
    finding.Trace: _trace,
    importing.Imported: _imported,
    keeping.BackupList: _backups,
    memories.Memories: lambda result: iter([_memory_table(result["memories"])]),
    places.Minds: _plain_table,
    places.Workspaces: _workspaces,
    reflecting.Associations: _plain_table,
    reflecting.Continuity: _continuity,
    revising.Review: _review,
    sessions.Injections: _injections,
    setup.SettingList: _plain_table,
}
