import json
import re

from tests.hosts.agents.clients import Hooks, connected, stdio, use
from tests.hosts.dsh.harness import needs_dsh, run_xinhu

pytestmark = needs_dsh


def test_said_in_dsh_recalled_by_a_hook_corrected_over_mcp_and_seen_in_the_terminal(host):
    question, corrected = "Which port does the staging database use?", "Our staging database runs on port 7654"
    with host.start() as dsh:
        dsh.say("monday", "Our staging database runs on port 6543")
    hooks = Hooks(host.workspace(), "tuesday")
    hooks.start()
    (line,) = (line for line in hooks.say(question).splitlines() if "6543" in line)

    @connected(stdio(host.workspace()))
    async def _(client):
        await use(client, "memory_revise", action="correct", id=re.search(r"\[(\w{12})\]", line)[1], value=corrected)

    hits = json.loads(run_xinhu("recall", question, "--workspace", str(host.workspace()), "--json"))["hits"]
    assert [hit["text"] for hit in hits if "runs on" in hit["text"] and not hit["superseded_by"]] == [corrected]
