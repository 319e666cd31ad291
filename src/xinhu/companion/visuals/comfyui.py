"""A ComfyUI server, running the user's own workflow. It may make a clip."""

import json
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from xinhu.companion.calling import Caller, calling
from xinhu.companion.visuals.order import Order
from xinhu.errors import InputError
from xinhu.settings import VisualsSettings

Workflow = dict[str, dict[str, Any]]
_URL = "http://127.0.0.1:8188"
_CHECK_SECONDS = 30


def paint(order: Order) -> bytes:
    workflow = _read(order.settings)
    inputs, name = _place_of_prompt(workflow)
    inputs[name] = order.prompt
    # An unchanged workflow is answered from ComfyUI's cache.
    for inputs in (node["inputs"] for node in workflow.values()):
        inputs |= {key: secrets.randbelow(2**31) for key in ("seed", "noise_seed") if isinstance(inputs.get(key), int)}
    with calling(order.settings.url or _URL, order.settings.key_variable, order.settings.timeout_seconds) as caller:
        job = caller.ask("POST", "/prompt", json={"prompt": workflow})["prompt_id"]
        for _ in order.polls():
            if ended := (caller.poll(f"/history/{quote(job, safe='')}") or {}).get(job):
                return caller.send("GET", "/view", params=_result(caller, ended)).content
        caller.send("POST", "/queue", json={"delete": [job]})
    raise order.too_late()


def check(settings: VisualsSettings) -> list[str]:
    """What would keep the workflow from running. It runs nothing."""
    _place_of_prompt(workflow := _read(settings))
    with calling(settings.url or _URL, settings.key_variable, _CHECK_SECONDS) as caller:
        classes = caller.ask("GET", "/object_info")
        problems = [problem for id, node in workflow.items() for problem in _problems(id, node, classes)]
        if not problems and not any(classes[node["class_type"]].get("output_node") for node in workflow.values()):
            problems.append("No node saves a result.")
    return problems


def _problems(id: str, node: dict[str, Any], classes: dict[str, Any]) -> Iterator[str]:
    if (known := classes.get(node["class_type"])) is None:
        yield f"Node {id}: this ComfyUI has no {node['class_type']}."
        return
    for name, (kind, *options) in (known["input"].get("required") or {}).items():
        choices, value = options[0].get("options") if kind == "COMBO" and options else kind, node["inputs"].get(name)
        if isinstance(choices, list) and not isinstance(value, list) and value not in choices:
            yield f"Node {id}: this ComfyUI has no {name} called {value}."


def _read(settings: VisualsSettings) -> Workflow:
    if not settings.workflow:
        raise InputError("Set `visuals.workflow` to a file that ComfyUI has exported with Export (API).")
    try:
        workflow = json.loads(Path(settings.workflow).expanduser().read_bytes())
    except (OSError, RecursionError, RuntimeError, ValueError) as error:
        raise InputError(f"{settings.workflow} cannot be read as JSON: {error}") from error
    nodes = workflow.values() if isinstance(workflow, dict) else [None]
    if not all(
        isinstance(node, dict) and "class_type" in node and isinstance(node.get("inputs"), dict) for node in nodes
    ):
        raise InputError(f"{settings.workflow} is not in the API's format. In ComfyUI, use Export (API), not Save.")
    return dict(workflow)


def _place_of_prompt(workflow: Workflow) -> tuple[dict[str, Any], str]:
    """The text at the end of a sampler's positive side. The negative one is in a node of the same class."""

    def linked(inputs: dict[str, Any], names: tuple[str, ...]) -> Iterator[str]:
        return (str(link[0]) for name in names if isinstance(link := inputs.get(name), list) and link)

    starts = (
        id
        for name in ("positive", "conditioning")
        for node in workflow.values()
        for id in linked(node["inputs"], (name,))
    )
    trail = list(starts)[:1]
    for id in trail:
        inputs = workflow[id]["inputs"] if id in workflow else {}
        if name := next((name for name in ("text", "prompt", "value") if isinstance(inputs.get(name), str)), None):
            return inputs, name
        trail += (each for each in linked(inputs, ("positive", "conditioning", "text", "prompt")) if each not in trail)
    raise InputError("The workflow has no sampler whose `positive` leads to a text.")


def _result(caller: Caller, ended: dict[str, Any]) -> dict[str, str]:
    status = ended.get("status") or {}
    if status.get("status_str") == "error":
        said = (data.get("exception_message") for event, data in status["messages"] if event == "execution_error")
        raise caller.refusal("The job failed", next(said, None))
    files = [
        file
        for kind in ("videos", "gifs", "images")
        for node in ended["outputs"].values()
        for file in node.get(kind, ())
    ]
    if not files:
        raise InputError("The job made no picture or clip.")
    saved = min(files, key=lambda file: file["type"] != "output")
    return {key: saved[key] for key in ("filename", "subfolder", "type")}
