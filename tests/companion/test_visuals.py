import base64
import json
import threading
import time
from contextlib import contextmanager
from io import BytesIO
from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from PIL import Image

from tests.companion.stand_ins import picture
from tests.support import eventually, files_holding, launch, loopback
from xinhu.companion.visuals import offline
from xinhu.companion.visuals.order import Order
from xinhu.engine import Engine
from xinhu.errors import InputError, TooOftenError
from xinhu.hosts import service
from xinhu.operations import Call
from xinhu.operations.companion_media import draw, workflow_check
from xinhu.settings import VisualsSettings
from xinhu.values import Emotion

KEY = "k3y-of-the-test"
OLD, NEW = "/services/aigc/text2image/image-synthesis", "/services/aigc/image-generation/generation"
WORKFLOW = {
    "7": {"class_type": "CLIPTextEncode", "inputs": {"text": "blurry"}},
    "6": {"class_type": "CLIPTextEncode", "inputs": {"text": "a cat"}},
    "5": {"class_type": "FluxGuidance", "inputs": {"conditioning": ["6", 0]}},
    "4": {"class_type": "CheckpointLoaderSimple", "inputs": {"ckpt_name": "a.safetensors"}},
    "3": {"class_type": "KSampler", "inputs": {"seed": -1, "negative": ["7", 0], "positive": ["5", 0]}},
    "9": {"class_type": "SaveImage", "inputs": {"images": ["3", 0]}},
}
SAVED = {"filename": "a b.png", "subfolder": "", "type": "output"}
SUBMITTED = {"output": {"task_id": "t1", "task_status": "PENDING"}}


@pytest.fixture
def call(home, words_only):
    engine = Engine(home)
    yield Call(lambda: engine)
    engine.close()


@pytest.fixture
def provider(call, monkeypatch, tmp_path):
    """A route's replies are given in turn, and the last again and again. URL in one stands for the server's own."""
    (workflow := tmp_path / "workflow.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(WORKFLOW).encode())
    monkeypatch.setenv("KEY", KEY)

    @contextmanager
    def serving(name, routes, **settings):
        asked, routes = {}, routes | {"/a.png": [picture()]}

        def respond(request):
            asked[route := request.path.partition("?")[0]] = request
            reply = routes[route].pop(0) if len(routes[route]) > 1 else routes[route][0]
            reply = reply() if callable(reply) else reply
            status, body = reply if isinstance(reply, tuple) else (200, reply)
            return status, {}, body if isinstance(body, bytes) else json.dumps(body).replace("URL", url).encode()

        with loopback(respond) as url:
            usual = {"provider": name, "url": url, "key_variable": "KEY", "workflow": str(workflow)}
            for key, value in (usual | settings).items():
                call.engine.settings_file.save(f"visuals.{key}", value)
            yield asked

    return serving


def made(home):
    return [file.read_bytes() for file in home.glob("assets/*")]


def task(status, **output):
    return {"output": {"task_status": status} | output}


def history(status="success", messages=(), **outputs):
    return {"p1": {"outputs": {"9": outputs}, "status": {"status_str": status, "messages": messages}}}


def test_each_offline_expression_moves_and_differs_from_the_others_even_without_colour():
    def ink(image, frame):
        image.seek(frame)
        pixels = np.asarray(image.convert("RGBA"))
        return (pixels[..., 3] > 128) & (pixels[..., :3].sum(axis=2) < 300)

    loops = [Image.open(BytesIO(offline.paint(Order(name, "", VisualsSettings())))) for name in get_args(Emotion)]
    assert all(loop.n_frames >= 8 and (ink(loop, 0) != ink(loop, 3)).sum() > 100 for loop in loops)
    assert all((first != second).sum() > 400 for first, second in combinations([ink(loop, 0) for loop in loops], 2))


@pytest.mark.parametrize(
    "image", [{"b64_json": base64.b64encode(picture()).decode()}, {"url": "URL/a.png"}], ids=["base64", "url"]
)
def test_openai(call, provider, home, image):
    with provider("openai", {"/images/generations": [{"created": 1, "data": [image]}]}) as asked:
        draw(call, "fear", "in a hat, password=hunter2hunter2")
    body = json.loads((request := asked.pop("/images/generations")).body)
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert all("Authorization" not in other.headers for other in asked.values())
    assert "trembling" in body["prompt"] and "in a hat" in body["prompt"] and "hunter2" not in body["prompt"]
    assert (body["size"], "response_format" in body, made(home)) == ("1024x1024", False, [picture()])


@pytest.mark.parametrize(
    ("model", "route", "given", "output"),
    [
        ("wanx2.1-t2i-turbo", OLD, "prompt", {"results": [{"code": "X"}, {"url": "URL/a.png"}]}),
        ("wan2.6-t2i", NEW, "messages", {"choices": [{"message": {"content": [{"image": "URL/a.png"}]}}]}),
    ],
)
def test_dashscope(call, provider, home, model, route, given, output):
    with provider(
        "dashscope",
        {route: [SUBMITTED], "/tasks/t1": [(429, b""), task("RUNNING"), task("SUCCEEDED", **output)]},
        model=model,
    ) as asked:
        draw(call, "joy")
    assert asked[route].headers["X-DashScope-Async"] == "enable"
    assert (list(json.loads(asked[route].body)["input"]), made(home)) == ([given], [picture()])


def test_comfyui_gets_the_positive_prompt_and_a_new_seed(call, provider, home):
    ended = history(images=[SAVED | {"filename": "preview.png", "type": "temp"}, SAVED])
    with provider(
        "comfyui", {"/prompt": [{"prompt_id": "p1"}], "/history/p1": [{}, ended], "/view": [picture()]}
    ) as asked:
        draw(call, "joy")
    sent = {id: node["inputs"] for id, node in json.loads(asked["/prompt"].body)["prompt"].items()}
    assert "jumping for joy" in sent["6"]["text"] and sent["7"]["text"] == "blurry" and sent["3"]["seed"] >= 0
    assert "filename=a+b.png" in asked["/view"].path and made(home) == [picture()]


def openai(reply):
    return "openai", {"/images/generations": [reply]}


def dashscope(reply):
    return "dashscope", {OLD: [SUBMITTED], "/tasks/t1": [reply]}


def comfyui(reply, view=b""):
    return "comfyui", {"/prompt": [{"prompt_id": "p1"}], "/history/p1": [reply], "/view": [view], "/queue": [b""]}


INVALID = {
    "error": {"message": "Prompt outputs failed validation"},
    "node_errors": {"4": {"errors": [{"details": "ckpt_name"}]}},
}
FAILURES = [
    (*openai((401, {"error": {"message": f"Incorrect API key {KEY}"}})), "key was refused"),
    (*openai((400, {"error": {"message": f"Unsafe prompt from {KEY}"}})), "400: Unsafe prompt"),
    (*openai((502, b"<html>")), "HTTP 502"),
    (*openai({"data": []}), "empty"),
    (*openai(b""), "empty"),
    (*openai({"data": [{"b64_json": "AAAA"}]}), "no whole PNG"),
    (*openai(lambda: time.sleep(0.7) or b""), "within 0.6 seconds"),
    ("dashscope", {OLD: [(429, {"code": "Throttling", "message": "Too many"})]}, "429: Too many"),
    (*dashscope(task("FAILED", code="DataInspectionFailed", message="Not allowed")), "FAILED.*Not allowed"),
    (*dashscope(task("SUCCEEDED", results=[{"code": "X", "message": "One failed"}])), "One failed"),
    (*dashscope(task("UNKNOWN")), "UNKNOWN"),
    (*dashscope(task("RUNNING")), "not done within"),
    (*dashscope({}), "empty"),
    ("comfyui", {"/prompt": [(400, INVALID)]}, "failed validation; ckpt_name"),
    ("comfyui", {"/prompt": [(400, {"error": "no prompt", "node_errors": []})]}, "no prompt"),
    (*comfyui(history("error", [["execution_error", {"exception_message": "out of memory"}]])), "out of memory"),
    (*comfyui(history()), "no picture"),
    (*comfyui(history(gifs=[SAVED]), (404, b"")), "404"),
    (*comfyui(history(videos=[SAVED])), "no whole PNG"),
    (*comfyui({}), "not done within"),
]


@pytest.mark.parametrize(("name", "routes", "cause"), FAILURES, ids=[f"{name} {cause}" for name, _, cause in FAILURES])
def test_a_failure_names_its_cause_and_never_the_key(call, provider, home, name, routes, cause):
    patience = 0.6 if "within" in cause else 30
    with provider(name, routes, timeout_seconds=patience), pytest.raises(InputError, match=cause) as failure:
        draw(call, "joy")
    assert KEY not in str(failure.value) and made(home) == []


def test_the_check_finds_missing_nodes_and_models_and_the_wrong_format(call, provider, tmp_path):
    classes = {node["class_type"]: {"input": {"required": {}}, "output_node": True} for node in WORKFLOW.values()}
    lacking = {name: known for name, known in classes.items() if name != "FluxGuidance"}
    lacking["CheckpointLoaderSimple"] = {"input": {"required": {"ckpt_name": [["b.safetensors"], {}]}}}
    with provider("comfyui", {"/object_info": [lacking, classes]}):
        first = workflow_check(call)
        assert not first.ok and "no FluxGuidance" in first.text and "no ckpt_name called a.safetensors" in first.text
        assert workflow_check(call).ok
    (tmp_path / "workflow.json").write_text('{"nodes": [], "links": []}', encoding="utf-8")
    with pytest.raises(InputError, match="Export"):
        workflow_check(call)


def test_the_days_cap_holds(call, home):
    call.engine.settings_file.save("visuals.daily_cap", 1)
    draw(call, "calm")
    with pytest.raises(TooOftenError, match="daily_cap"):
        draw(call, "calm")
    assert len(made(home)) == 1


def test_in_the_service_a_job_runs_in_the_background_and_its_failure_is_shown(provider, home):
    may_answer = threading.Event()
    replies = [lambda: may_answer.wait(30) and (500, {"error": KEY}), {"data": [{"url": "URL/a.png"}]}]
    with provider("openai", {"/images/generations": replies}):
        address = launch(home)
        for emotion in ("fear", "joy"):
            assert "being made" in service.call(address, "draw", {"emotion": emotion})["text"]
        may_answer.set()
        eventually(lambda: len(service.call(address, "companion_status", {})["unfinished"]) == 1)
    (failed,) = service.call(address, "companion_status", {})["unfinished"]
    assert "HTTP 500" in failed["problem"] and made(home) == [picture()] and files_holding(home, KEY) == []
