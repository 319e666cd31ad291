"""`/xinhu` in a host's chat box: the person's own line to the operations, with no model in between."""

from collections.abc import Callable, Iterable
from typing import Annotated

from xinhu.operations import finding, memories, places, sessions
from xinhu.operations.registry import HOST, Call, Done, operation
from xinhu.values import Hit, Injection, Memory

_LINE_CHARS = 200


def _listed(items: Iterable[Hit | Memory | Injection], heading: str = "", otherwise: str = "Nothing.") -> str:
    from xinhu.context.wording import one_line

    lines = [f"- [{item.id}] {item.at:%Y-%m-%d} {one_line(item.text, _LINE_CHARS)}" for item in items]
    return "\n".join(filter(None, [heading, *lines])) if lines else otherwise


def _recall(call: Call, query: str) -> str:
    found = finding.recall(call, query, k=5)
    return "\n".join([_listed(found.hits, "No sure match. The closest:" if found.unsure else ""), *found.degraded])


def _quality(call: Call, level: str) -> str:
    if level.lower() not in ("low", "high", "max"):
        return "Usage: /xinhu quality low|high|max"
    call.engine.settings_file.save("quality", level.lower())
    return f"Quality is now {call.engine.settings_file.current.quality}."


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
    "review": lambda call, _: _listed(finding.list_(call, state="pending").memories, "Waiting for `approve ID`:"),
    "approve ID": lambda call, id: _listed([memories.approve(call, id)], "Approved:"),
}


@operation(HOST)
def slash(call: Call, line: Annotated[str, "What the person typed after /xinhu."] = "") -> Done:
    """Run a chat command."""
    word, *rest = line.split(maxsplit=1) or ["status"]
    for usage, run in _COMMANDS.items():
        name, _, argument = usage.partition(" ")
        if name == word.lower():
            return Done(run(call, "".join(rest).strip()) if rest or not argument else f"Usage: /xinhu {usage}")
    return Done(f"Usage: /xinhu {' | '.join(_COMMANDS)}")
