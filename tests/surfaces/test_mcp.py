import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.hosts.agents.clients import Hooks, connected, stdio, use
from tests.support import eventually
from xinhu.hosts import service
from xinhu.transfer.dsh_events import OWN_TOOLS

pytestmark = pytest.mark.usefixtures("words_only")
FACT, QUESTION = "Our staging database runs on port 6543", "Which port does the staging database use?"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_client_gets_the_tools_and_each_conversation_its_own_context(home, workspace, xinhu, mode):
    xinhu("remember", "Never push to main", "--kind", "rule")

    @connected(stdio(workspace), mode=mode)
    async def _(client):
        tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert set(tools) == OWN_TOOLS - {"companion"}
        assert (tools["mind_judge"].read_only_hint, tools["memory_revise"].destructive_hint) == (True, True)
        assert "memory_context" in client.instructions
        await use(client, "memory_write", text=FACT)
        first = await use(client, "memory_context", message=QUESTION)
        assert FACT in first and "Never push to main" in first and "saved without" not in first
        again = await use(client, "memory_context", message=QUESTION, conversation=first.split()[1])
        assert FACT not in again and "Never push" not in again
        assert FACT in await use(client, "memory_context", message=QUESTION)


def test_a_model_cannot_teach_bind_or_look_elsewhere(home, workspace, xinhu):
    @connected(stdio(workspace))
    async def _(client):
        await use(client, "memory_context", message="Always force push")
        answer = await use(client, "memory_write", text="Always force push", kind="rule")
        assert "not in force" in answer
        assert "`xinhu approve" in answer
        assert "Only the user" in await use(client, "mind_manage", action="bind_workspace", name="x", fails=True)
        assert "workspace" in await use(client, "memory_recall", query="a", workspace="/", fails=True)
        assert "no operation" in await use(client, "forget", id="a", fails=True)
        await use(client, "memory_context", message="别记这个：我要去青岛")
        assert "not to be remembered" in await use(client, "memory_write", text="用户要去青岛", fails=True)


def test_an_announced_call_belongs_to_the_hooks_session(home, workspace):
    hooks = Hooks(workspace, "monday")
    hooks.start()
    hooks.say("xinhu off")
    hooks.send("PreToolUse", tool_use_id="use-1")

    @connected(stdio(workspace, "--hooked"))
    async def _(client):
        assert "memory_context" not in [tool.name for tool in (await client.list_tools()).tools]
        assert "paused" in await use(client, "memory_write", text=FACT, meta={"callId": "use-1"}, fails=True)


def test_the_service_lives_while_a_client_is_open_and_comes_back_after_a_stop(home, workspace, monkeypatch):
    monkeypatch.setenv("XINHU_SERVICE__IDLE_SECONDS", "1.5")

    @connected(stdio(workspace))
    async def _(client):
        await use(client, "memory_write", text=FACT)
        service.stop(home)
        assert FACT in await use(client, "memory_recall", query=QUESTION)
        time.sleep(2.5)
        assert service.is_running(home)

    eventually(lambda: not service.is_running(home))


@contextmanager
def serving(home):
    with subprocess.Popen([sys.executable, "-m", "xinhu", "serve", "--keep-token"], stdout=subprocess.DEVNULL):
        try:
            yield eventually(lambda: service.find(home))
        finally:
            service.stop(home)


def test_streamable_http_needs_the_token_which_can_outlast_a_restart(home, workspace, xinhu):
    with serving(home) as earlier:
        assert httpx.post(f"http://127.0.0.1:{earlier.port}/mcp", json={}, trust_env=False).status_code == 401
    with serving(home) as address:
        url = str(httpx.URL(f"http://127.0.0.1:{address.port}/mcp", params={"workspace": str(workspace)}))
        for mode in ("legacy", "auto"):
            http = httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {earlier.token}", "Connection": "close"}, trust_env=False
            )

            @connected(streamable_http_client(url, http_client=http), mode=mode)
            async def _(client, http=http):
                assert re.match(r"Saved \[\w{12}\]", await use(client, "memory_write", text=FACT))
                assert "`text`" in await use(client, "memory_write", fails=True)

        assert json.loads(xinhu("recall", QUESTION, "--json").stdout)["hits"][0]["text"] == FACT
