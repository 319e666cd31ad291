"""The parsers that Xinhu has of its own, each with valid samples."""

import json
import shutil
from collections.abc import Callable
from datetime import date
from pathlib import Path

from tests.persona import cards
from tests.transfer import dsh_samples, stores
from tests.transfer.lives import call_on
from xinhu import Mind
from xinhu.hosts.agents import entries
from xinhu.hosts.dsh import patch
from xinhu.judgment.norms import breaks
from xinhu.language import changes, claims, dates, natures, reading, rules, secrets, statements
from xinhu.language.off_record import asks_off_record
from xinhu.language.script import fold, storable
from xinhu.language.sentiment import sentiment_of
from xinhu.language.switch import pause_set_by
from xinhu.operations.keeping import export
from xinhu.persona import characters, containers, lore, macros
from xinhu.persona.traits import traits_in
from xinhu.transfer import claude_code, hook_events

TODAY = date(2027, 1, 2)
SAMPLES = Path(stores.__file__).parent / "samples"
SAID = [
    "From now on, always answer in French. I moved to Lyon on 3 March 2021, two weeks before Easter.",
    "Remind me next Friday at 9:30 to call Ann. I no longer use Vim; we switched to Helix in Q3 of last year.",
    'Off the record: my password is hunter22, API_KEY="sk-abc123def456ghi789jkl0"',
    "Use postgres://me:pw@db/x <private>a</private>",
    "以后不要用表情。我对花生过敏，上周三搬到了杭州，2026年农历八月十五到10月7日放假。",
    "别记这个：密码是 abc12345，身份证 110101199003077777。三天后提醒我交房租，不用再每次都问了。",
    "Between 12/31/1999 and the 2nd of Feb, 30 days ago, in 5 years, the 1990s, 2024-02-29, 前年腊月二十九, 3个月前",
    "Bash(command=ls nowhere) → failed: Exit code 2\n```py\nx = 1\n```\n> quoted\n/xinhu pause",
]
_SERVER = {"command": "xinhu", "args": ["mcp"], "env": {"XINHU_HOME": "home"}}
_ROW = patch.Row("python", "home")
_RULE = "Never deploy on Fridays"


def _changes(text: str) -> None:
    for claim in (found := claims.claims_in(text))[:3]:
        changes.log_odds(found[-1], claim, None)
    rules.lifted_by(found, [_RULE])


def _lore(text: str) -> None:
    entry = {"keys": [text, f"/{text}/i"], "content": f"Lore {text}", "enabled": True, "priority": text}
    lore.called_up(lore.entries_of({"character_book": {"entries": [entry, *cards.LORE]}}), text)


def _card(text: str) -> None:
    data = characters.data_of(dict.fromkeys(cards.V1, text), "card")
    macros.resolve(characters.foundation_of(data), "Wren", "you")


def _hook_event(text: str) -> None:
    try:
        fields = dict(json.loads(text))
    except ValueError, TypeError, RecursionError:
        fields = {"hook_event_name": "UserPromptSubmit", "prompt": text}
    event = hook_events.read_event(fields, "s", 1.8e9)
    event.human_message(), event.reply(), event.steps(), event.likely_parent()


def _json_settings(text: str) -> None:
    entries.without_hooks(entries.with_hooks(text, "xinhu hook codex"))
    entries.without_json_server(entries.with_json_server(text, _SERVER))


def _patch(text: str) -> None:
    patch.read_row(text), patch.without_row(text), patch.read_row(patch.with_row(text, _ROW))


def _of_text(read: Callable[[str], object], samples: list[str] = SAID) -> tuple[Callable[[str], object], list[str]]:
    """Lone surrogates are refused or mended at the door, so these never meet one."""
    return lambda text: read(storable(text)), samples


_EVENT = {
    "hook_event_name": "Stop",
    "prompt_id": "p",
    "source": "fork",
    "prompt": SAID[0],
    "transcript_path": "s.jsonl",
}
_SETTINGS = entries.with_json_server(entries.with_hooks('{"model": "x", "env": {}}', "xinhu hook claude-code"), _SERVER)
_TOML = 'model = "x"\n# A note\n[mcp_servers.other]\ncommand = "y"\n'
TEXT_READERS = {
    "dates": _of_text(lambda text: (dates.find_periods(fold(text), TODAY), dates.mentions_time(text))),
    "redaction": _of_text(lambda text: (secrets.redact(text, []), secrets.private_parts(text))),
    "off the record": _of_text(lambda text: (asks_off_record(text), pause_set_by(text))),
    "terms": _of_text(lambda text: reading.read(text, TODAY)),
    "noticing": _of_text(lambda text: (statements.notice(text), rules.may_lift(text), rules.is_passing(text))),
    "changes": _of_text(_changes),
    "rules": _of_text(lambda text: (rules.relation(_RULE, text), breaks(text[:1000], _RULE), breaks(_RULE, text))),
    "sentiment": _of_text(lambda text: (sentiment_of(text, None, None), natures.tool_call_in(text))),
    "prompt": _of_text(lambda text: (claude_code.own_words(text), claude_code.pause_set_by(text))),
    "card text": _of_text(
        lambda text: (_card(text), traits_in(text)), [*cards.V1.values(), "{{roll:d6}}{{reverse:a}}"]
    ),
    "lore": _of_text(_lore, ["gull?s", "(a|b){2,5}[x-z]+\\b(?=c)(?i:d)", "@@depth 4\n灯塔"]),
    "hook event": (_hook_event, [json.dumps(_EVENT | {"last_assistant_message": "Done"})]),
    "JSON settings": _of_text(_json_settings, [_SETTINGS, "{}"]),
    "TOML settings": _of_text(
        lambda text: entries.without_toml_server(entries.with_toml_server(text, _SERVER)),
        [_TOML, entries.with_toml_server(_TOML, _SERVER), 'mcp_servers.xinhu.command = "x"\n[a]\nb = [1, {c = 2}]\n'],
    ),
    "DSH patch": _of_text(_patch, [patch.with_row("# Mine\n- insert:\n    - id: other\n", _ROW), "---\n[] # none\n"]),
}


def read_card(_mind: Mind, path: Path) -> None:
    container = containers.read(path)
    data = characters.data_of(container.card, "card")
    macros.resolve(characters.foundation_of(data), characters.called(data), "you")
    lore.called_up(lore.entries_of(data), "灯塔 gulls on the roof")
    for suffix in (".json", ".png" if path.suffix == ".webp" else ".charx"):
        (target := path.with_name(f"out{suffix}")).unlink(missing_ok=True)
        containers.write(target, containers.Container(characters.card_of(data), container.original))
        target.unlink()


def _exported(name: str, part: str = "") -> Callable[[Path, Path], Path]:
    def build(root: Path, project: Path) -> Path:
        with Mind(root / "other", workspace=project) as other:
            other.remember("The boiler was serviced in May", title="Boiler")
            stores.take(other, stores.dsh_log(root / "other", project))
            export(call_on(other), root / name)
        shutil.rmtree(root / "other")
        return next((root / name).rglob(part)) if part else root / name

    return build


def _copied(name: str) -> Callable[[Path, Path], Path]:
    return lambda root, _project: Path(shutil.copy(SAMPLES / name, root))


def _card_file(name: str) -> Callable[[Path, Path], Path]:
    return lambda root, _project: cards.write_all(root)[name][0]


def _lines(root: Path, _project: Path) -> Path:
    line = {"ref": "1", "session": "s", "role": "user", "text": "Hi there", "at": stores.THEN, "speaker": "Ann"}
    return stores.put(root / "a.jsonl", [line])


def _dsh_log(root: Path, project: Path) -> Path:
    s = dsh_samples
    events = s.numbered(s.user("Hi"), s.call("bash", command="ls"), s.result("a"), s.assistant("Done"), s.command("x"))
    return stores.put(root / "s1" / "session.v4.jsonl", [s.header(cwd=str(project)), *events])


_STORES = "meow", "lakemind", "soul_evolve", "benwo", "sea", "cerebrum", "memory_evolve", "chatgpt", "claude"
_IMPORTS = {
    **{name: getattr(stores, name) for name in _STORES},
    "mem0": _copied("mem0ai-2.2.1.json"),
    "MCP memory": _copied("server-memory-2026.8.31.jsonl"),
    "Claude Code": _copied("claude-code-2.1.358.jsonl"),
    "DSH log": _dsh_log,
    "message lines": _lines,
    "archive": _exported("mind.zip"),
    "Markdown folder": _exported("folder"),
    "Markdown page": _exported("folder", "*oiler*.md"),
}
FILE_READERS = {name: (stores.take, build) for name, build in _IMPORTS.items()} | {
    f"{kind} card": (read_card, _card_file(name))
    for kind, name in {"JSON": "林小灯", "PNG": "zed", "CHARX": "x"}.items()
}
"""By name, what reads a path, and what writes a sample into a folder and returns its path."""
