"""Tongyi Wanxiang, on DashScope. From wan2.6 on, it takes messages and answers with choices."""

import re
from typing import Any
from urllib.parse import quote

from xinhu.companion import assets
from xinhu.companion.calling import Caller, calling
from xinhu.companion.visuals.order import Order

_URL, _MODEL = "https://dashscope.aliyuncs.com/api/v1", "wan2.2-t2i-flash"


def paint(order: Order) -> bytes:
    settings = order.settings
    with calling(settings.url or _URL, settings.key_variable, settings.timeout_seconds) as caller:
        route, body = _request(settings.model or _MODEL, order.prompt)
        task = caller.ask("POST", route, json=body, headers={"X-DashScope-Async": "enable"})["output"]["task_id"]
        for _ in order.polls():
            reply = caller.poll(f"/tasks/{quote(task, safe='')}")
            if reply is not None and reply["output"]["task_status"] not in ("PENDING", "RUNNING", "SUSPENDED"):
                return assets.download(_address(caller, reply["output"]))
    raise order.too_late()


def _request(model: str, prompt: str) -> tuple[str, dict[str, Any]]:
    version = re.search(r"wanx?(\d+)\.(\d+)", model)
    if version and (int(version[1]), int(version[2])) >= (2, 6):
        messages = [{"role": "user", "content": [{"text": prompt}]}]
        body = {"model": model, "input": {"messages": messages}, "parameters": {"n": 1}}
        return "/services/aigc/image-generation/generation", body
    body = {"model": model, "input": {"prompt": prompt}, "parameters": {"size": "1024*1024", "n": 1}}
    return "/services/aigc/text2image/image-synthesis", body


def _address(caller: Caller, output: dict[str, Any]) -> str:
    results = output.get("results") or []
    parts = [part for choice in output.get("choices") or [] for part in choice["message"]["content"]]
    if address := next(
        filter(None, [*(item.get("url") for item in results), *(part.get("image") for part in parts)]), ""
    ):
        return str(address)
    reason = next(filter(None, (item.get("message") for item in (output, *results))), None)
    raise caller.refusal(f"The task ended as {output['task_status']} without a picture", reason)
