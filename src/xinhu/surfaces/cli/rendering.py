"""Results, as they come in JSON, laid out for a person."""

from collections.abc import Callable, Iterator
from datetime import datetime

from rich.console import Console, RenderableType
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
from xinhu.surfaces.cli.cells import (
    Json,
    brief,
    day_of,
    local,
    marked,
    memory_table,
    plain,
    reasons_of,
    speaker_of,
    tabled,
)
from xinhu.values import Context, Lake, Memory, Recall, Removal, Slept
from xinhu.values.temper import Appraisal, Feeling, Hints, Judgment

Parts = Iterator[RenderableType]
_MOST_ROWS = 100


def render(result_type: type, result: Json) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    warnings = (plain(sentence, "yellow") for sentence in result.get("degraded", []))
    for part in (*_LAYOUTS.get(result_type, _said)(result), *warnings):
        console.print(part, soft_wrap=isinstance(part, Text))


def _said(result: Json) -> Parts:
    yield plain(result["text"])


def _memory(memory: Json) -> Parts:
    place = f"{memory['session']}#{memory['ref']}" if memory["ref"] else None
    facts = (
        memory["id"],
        day_of(memory["at"]),
        speaker_of(memory),
        place,
        memory["state"] != "active" and memory["state"],
    )
    yield plain("  ".join(filter(None, facts)), "dim")
    yield marked(memory, memory["text"])


def _recall(found: Json) -> Parts:
    if found["hits"] and found["unsure"]:
        yield plain("No sure match. The closest:", "yellow")
    rows = (
        (
            hit["id"],
            day_of(hit["at"]),
            speaker_of(hit),
            f"{hit['confidence']:.0%}",
            marked(hit, " ".join(hit["text"].split())),
        )
        for hit in found["hits"]
    )
    yield tabled(("id", "when", "from", "sure", "text"), rows)
    if found["probe"]:
        yield plain(f"Something is close. Try again with: {found['probe']}")


def _explanation(result: Json) -> Parts:
    yield from _said(result)
    if hit := result["hit"]:
        yield plain(hit["text"], "cyan")
        parts = sorted(hit["why"].items(), key=lambda part: -part[1])
        yield tabled(("part", "adds"), ((name, f"{value:+.2f}") for name, value in parts))


def _trace(result: Json) -> Parts:
    yield from _memory(result["memory"])
    yield plain(result["history"], "dim")
    yield from _sections({"Came from": result["sources"], "Led to": result["derived"], "Linked with": result["linked"]})


def _sections(lists: dict[str, list[Json]]) -> Parts:
    for heading, items in lists.items():
        if items:
            yield plain(f"\n{heading}", "bold")
            yield memory_table(items)


def _review(result: Json) -> Parts:
    lists = {
        "Written by a model or imported, and not in force (`xinhu approve ID`, or `xinhu reject ID`)": result[
            "pending"
        ],
        "In conflict (`xinhu supersede OLD --by NEW`, or `xinhu confirm OLD` if both hold)": [
            item for conflict in result["conflicts"] for item in conflict.values() if item
        ],
        "Noticed in your words or imported, and in force (`xinhu confirm ID`; `xinhu reject ID` ends it and keeps your "
        "message; `xinhu confine ID` keeps a global one to its project)": result["noticed"],
    }
    yield from _sections(lists) if any(lists.values()) else [plain("Nothing.")]


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _slept(result: Json) -> Parts:
    receipts = result["receipts"]
    yield plain(f"{_counts(result['counts'])}. Receipt {receipts[-1]['hash'][:12]}." if receipts else "Nothing is new.")
    yield from _sections({"Insights": result["insights"]})


def _lake(result: Json) -> Parts:
    rows = ((band["ring"], band["memories"], band["sunk"], f"{band['brightness']:.0%}") for band in result["bands"])
    yield tabled(("ring", "memories", "sunk", "brightness"), rows)
    yield from _sections({"Brightest": result["brightest"]})


def _continuity(result: Json) -> Parts:
    yield from _said(result)
    rows = (
        (item["number"], day_of(item["at"]), item["hash"][:12], _counts(item["counts"])) for item in result["receipts"]
    )
    yield tabled(("", "when", "hash", "changed"), rows)


def _note(told: Json) -> Parts:
    yield plain(told["note"], "cyan") if told["note"] else plain("(no note)", "dim")
    for hit in told["hits"]:
        yield plain(f"why {hit['id']}: {hit['confidence']:.0%} sure; {reasons_of(hit['why'])}", "dim")


def _context(told: Json) -> Parts:
    yield plain("Stable text", "bold")
    yield plain(told["stable"] or "(none: Xinhu is not present here; see `xinhu status`)")
    yield plain("\nThis turn's note", "bold")
    yield from _note(told)


def _removal(removal: Json) -> Parts:
    erasing = bool(removal["unreached"])
    done = "Erased:" if erasing else "Forgotten (`xinhu unforget ID` brings them back):"
    yield plain(done if removal["done"] else "These would go:", "bold")
    yield memory_table(removal["memories"][:_MOST_ROWS])
    if (more := len(removal["memories"]) - _MOST_ROWS) > 0:
        yield plain(f"…and {more:,} more.")
    if removal["pending"]:
        yield plain("Pending: the text is still in the home's files. `xinhu doctor` finishes the job.", "yellow")
    if erasing:
        yield plain("\n- ".join(["Out of Xinhu's reach:", *removal["unreached"]]))


def _tally(result: Json) -> str:
    unit = result["unit"] or "memories"
    one = {"memories": "memory", "messages": "message"}.get(unit, "message or memory")
    added = (
        f"{'Would add' if result['dry_run'] else 'Added'} {result['added']:,} {one if result['added'] == 1 else unit}"
    )
    extras = {
        "updated": "had changed in the source",
        "widened": "{would} made global",
        "erased": "{would} erased here, as in the export",
        "already_there": "{were} already there",
        "not_kept": "{were} empty, off the record or erased",
        "unchanged_files": "{logs} {were} unchanged",
    }
    parts = [added]
    for name, words in extras.items():
        if count := result[name]:
            were, logs = ("was", "log") if count == 1 else ("were", "logs")
            parts.append(
                f"{count:,} " + words.format(were=were, logs=logs, would="would be" if result["dry_run"] else were)
            )
    return "; ".join(parts) + "."


def _imported(result: Json) -> Parts:
    if result["found"] is not None:
        yield from _importable(result["found"])
        return
    yield plain(_tally(result))
    if landings := result["landings"]:
        rows = (
            (item["source"], f"{item['added']:,}", item["mind"], item["workspace"] or "global") for item in landings
        )
        yield tabled(("from", "new", "mind", "workspace"), rows)
    notes = {
        f"Rules and profile facts put in force: {result['in_force']:,}.": result["in_force"],
        f"Waiting for your approval in `xinhu review`: {result['waiting']:,}.": result["waiting"],
        f"Personas, in use only after `xinhu card activate NAME`: {', '.join(result['cards'])}.": result["cards"],
    }
    yield from map(plain, [*(note for note, applies in notes.items() if applies), *result["advice"]])
    for reason in result["skipped"]:
        yield plain(f"Skipped {reason}", "yellow")
    if result["dry_run"]:
        yield plain("This was a dry run: nothing was imported.", "dim")


def _importable(found: list[Json]) -> Parts:
    for item in found:
        yield plain(f"{item['source']}\n  {item['command']}")
    advice = (
        "Add --dry-run to see what one would bring." if found else "Nothing to import was found in the usual places."
    )
    yield plain(f"{advice} Any file or folder can be named: `xinhu import PATH`.", "dim")
    yield plain(
        "Chat exports, and memories of no one project, land in the current folder's workspace. "
        "Run the command in their project's folder, or add --workspace.",
        "dim",
    )


def _backups(result: Json) -> Parts:
    for item in result["backups"]:
        facts = f"{datetime.fromisoformat(item['at']):%Y-%m-%d %H:%M}  {item['bytes'] / 10**6:6.1f} MB"
        yield plain(f"{facts}  {'automatic' if item['automatic'] else 'snapshot '}  {item['path']}")
    if not result["backups"]:
        yield plain("None yet. `xinhu backup` makes one.")


def _diagnosis(result: Json) -> Parts:
    rows = (
        (
            plain("ok", "green") if check["ok"] else plain("FIX", "bold red"),
            check["name"],
            f"{check['detail']}\n{check['advice']}".strip(),
        )
        for check in result["checks"]
    )
    yield tabled(("", "check", "finding"), rows)


def _injections(result: Json) -> Parts:
    rows = (
        (item["id"], day_of(item["at"]), item["session"], item["channel"], brief(item["text"]), reasons_of(item["why"]))
        for item in result["injections"]
    )
    yield tabled(("id", "when", "session", "by", "text", "why"), rows)


def _workspaces(result: Json) -> Parts:
    presence = {True: "claimed", False: "released", None: ""}
    rows = (
        (item["id"], "\n".join(item["paths"]), item["mind"], presence[item["claimed"]]) for item in result["workspaces"]
    )
    yield tabled(("id", "folders", "mind", "presence"), rows)


def _plain_table(result: Json) -> Parts:
    (items,) = result.values()
    yield tabled(items[0] if items else (), (item.values() for item in items))


def _fields(result: Json) -> Parts:
    def spelt(value: object) -> object:
        return ", ".join(f"{name} {each}" for name, each in value.items()) if isinstance(value, dict) else value

    yield tabled(("", ""), ((name.replace("_", " "), spelt(value)) for name, value in result.items()))


def _feeling_trace(result: Json) -> Parts:
    lines = [line | {"at": f"{local(line['at']):%m-%d %H:%M}"} for line in result["lines"]]
    yield from _plain_table({"lines": lines})
    yield from _said(result)


def _judgment(result: Json) -> Parts:
    yield plain(f"{result['choice'] or 'None of these'} ({result['system']}, {result['confidence']:.0%} sure)", "bold")
    yield plain("\n".join(result["reasons"]))
    rows = (
        (
            item["text"],
            "vetoed" if item["vetoed"] else item["score"],
            ", ".join(f"{name} {value:+.2f}" for name, value in item["terms"].items()),
            " ".join(item["evidence"]),
        )
        for item in result["options"]
    )
    yield tabled(("option", "score", "terms", "evidence"), rows)
    yield plain("\n- ".join(["First:", *result["checklist"]]))


def _demo(result: Json) -> Parts:
    yield plain(
        "What three earlier sessions left in a scratch home (the password and an off-the-record turn were cut)", "bold"
    )
    yield memory_table(result["stored"])
    yield plain("\nToday, a new session starts with this stable text", "bold")
    yield plain(result["stable"], "dim")
    for turn in result["turns"]:
        yield plain(f"\n{turn['point']}", "bold")
        yield plain(f"> {turn['message']}")
        yield from _note(turn)
    yield plain("\nTo give DeepSeek Harness this memory: xinhu install dsh")
    yield plain("To see a year of such a memory in the dashboard: xinhu ui --demo", "bold")


def _companion(result: Json) -> Parts:
    hints = result["hints"]
    yield plain(f"{hints['emotion'].capitalize()}: {hints['feeling_line']}", "bold")
    yield plain(f"Tone {hints['tone']}, affinity {hints['affinity']:.1f}. dsh-pet is {result['dsh_pet']}.")
    columns = "id", "emotion", "origin", "weight", "answered", "ignored"
    rows = ((*(item[name] for name in columns), "retired" * item["retired"]) for item in result["actions"])
    yield tabled((*columns, ""), rows)
    for job in result["unfinished"]:
        yield plain(f"A picture of {job['emotion']}: {job['problem'] or 'being made.'}", "yellow")
    for item in (*result["remarks"], *result["thoughts"]):
        yield plain(f"{day_of(item['at'])} {item['text']}")


_LAYOUTS: dict[type, Callable[[Json], Parts]] = {
    Appraisal: _fields,
    Context: _context,
    Feeling: _fields,
    Hints: lambda result: iter([plain(f"{result['line']} ({result['emotion']})")]),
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
    memories.Memories: lambda result: iter([memory_table(result["memories"])]),
    places.Minds: _plain_table,
    places.Workspaces: _workspaces,
    reflecting.Associations: _plain_table,
    reflecting.Continuity: _continuity,
    revising.Review: _review,
    sessions.Injections: _injections,
    setup.SettingList: _plain_table,
}
