"""Scripted models that speak to Claude Code and to Codex. A step is a text, or a tool's name and its arguments."""

import json


def _stream(events):
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return 200, {"Content-Type": "text/event-stream"}, body.encode()


class Scripted:
    def __init__(self):
        self.steps, self.requests = [], []

    def __call__(self, request):
        body = json.loads(request.body or "{}")
        # Only the main conversation offers tools; a host also asks for titles and counts tokens.
        if is_main := bool(body.get("tools")) and body.get("stream"):
            self.requests.append(body)
        return _stream(self.events(self.steps.pop(0) if is_main and self.steps else "Fine."))

    @property
    def heard(self):
        return json.dumps(self.requests[-1], ensure_ascii=False)


class Messages(Scripted):
    def events(self, step):
        if isinstance(step, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        else:
            block = {"type": "tool_use", "id": f"toolu_{len(self.requests)}", "name": step[0]}
            if step[0].startswith("memory_"):
                block["name"] = f"mcp__xinhu__{step[0]}"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
        usage, reason = {"input_tokens": 1, "output_tokens": 1}, "end_turn" if isinstance(step, str) else "tool_use"
        message = {"id": f"msg_{len(self.requests)}", "type": "message", "role": "assistant", "model": "stand-in"}
        return [
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class Responses(Scripted):
    def events(self, step):
        id = str(len(self.requests))
        if isinstance(step, str):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
        else:
            item = {"type": "function_call", "call_id": f"call_{id}", "namespace": "mcp__xinhu", "name": step[0]}
            item["arguments"] = json.dumps(step[1])
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return [
            {"type": "response.created", "response": {"id": id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": id, "usage": usage}},
        ]
