"""A hook's process, and the official MCP client."""

import asyncio
import json
import os
import subprocess
import sys
from itertools import count

from mcp import Client, StdioServerParameters

_turns = count()


class Hooks:
    def __init__(self, workspace, session, host="claude-code"):
        self.host, self.fields = host, {"session_id": session, "cwd": str(workspace)}

    def run(self, raw):
        command = [sys.executable, "-m", "xinhu", "hook", self.host]
        return subprocess.run(command, input=raw, capture_output=True, check=True, timeout=30)

    def send(self, name, **fields):
        result = self.run(json.dumps(self.fields | {"hook_event_name": name} | fields, ensure_ascii=False).encode())
        assert result.stderr == b""
        return json.loads(result.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def say(self, prompt, reply=None, **fields):
        self.fields["turn_id" if self.host == "codex" else "prompt_id"] = f"turn-{next(_turns)}"
        told = self.send("UserPromptSubmit", prompt=prompt, **fields)
        if reply:
            self.send("Stop", last_assistant_message=reply)
        return told


def stdio(workspace, *flags):
    arguments = ["-m", "xinhu", "mcp", *flags]
    return StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=workspace)


def connected(server, **options):
    """Runs the decorated coroutine function at once, with a client."""

    def run(work):
        async def connect():
            async with Client(server, **options) as client:
                await work(client)

        asyncio.run(connect())

    return run


async def use(client, name, /, *, fails=False, meta=None, **arguments):
    result = await client.call_tool(name, arguments, meta=meta)
    assert result.is_error is fails, result.content
    return result.content[0].text
