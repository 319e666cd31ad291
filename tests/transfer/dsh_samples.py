"""Events in the shapes that DSH writes."""

import json

START_MS = 1_800_000_000_000


def header(**changes):
    fields = {"version": 4, "id": "s1", "createdAt": START_MS, "cwd": "/code/shop", "isSeeded": False}
    return {"type": "session", **fields, **changes}


def numbered(*events):
    return [{"seq": seq, "time": START_MS + seq, **event} for seq, event in enumerate(events)]


def blocks(text):
    return [{"type": "text", "text": text}]


def user(text, kind="user"):
    return {"type": "user/message", "data": {"role": "user", "content": blocks(text), "source": {"kind": kind}}}


def assistant(text):
    content = [{"type": "reasoning", "text": "thinking aloud"}, *blocks(text)]
    return {"type": "assistant/message", "data": {"message": {"content": content}}}


def call(name, call_id="c1", **arguments):
    return {"type": "tool/call", "data": {"callId": call_id, "name": name, "arguments": json.dumps(arguments)}}


def result(text, call_id="c1", *, is_error=False):
    message = {"toolCallId": call_id, "content": blocks(text), "isError": is_error}
    return {"type": "tool/result", "data": {"message": message}}


def command(args, name="xinhu"):
    return {"type": "command/run", "data": {"name": name, "args": args}}


def end_of_seed(**data):
    return {"type": "session/end-seed", "data": data}
