import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xinhu.errors import InputError
from xinhu.hosts.agents import install, json_text

THEIR_HOOKS = """{
\t"model": "opus",   "env": {"名字": "\\u6797", "n": 1.50},
\t"hooks": {
\t\t"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]
\t}
}
"""
THEIR_SERVERS = {
    "claude-code": '{"numStartups": 3, "mcpServers": {"git": {"command": "git-mcp"}}, "projects": {}}',
    "codex": '# mine\nmodel = "o"  # fast\n\n[mcp_servers.git]\ncommand = "git-mcp"\n\n[tui]\nanimations = false',
}
SAVED_AS = {"plain": str, "CRLF": lambda text: text.replace("\n", "\r\n"), "BOM": lambda text: f"\ufeff{text}"}


@pytest.fixture(params=["claude-code", "codex"])
def agent(request, home):
    agent = install.agent_named(request.param)
    agent.hooks_file.parent.mkdir()
    return agent


def files(agent):
    return {file.name: file.read_bytes() for file in agent.hooks_file.parent.iterdir()}


def servers(agent):
    text = agent.servers_file.read_text(encoding="utf-8-sig")
    return tomllib.loads(text)["mcp_servers"] if agent.name == "codex" else json.loads(text)["mcpServers"]


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_the_users_settings_are_kept_and_come_back_byte_for_byte(agent, home, saved):
    agent.hooks_file.write_bytes(saved(THEIR_HOOKS).encode())
    agent.servers_file.write_bytes(saved(THEIR_SERVERS[agent.name]).encode())
    before = files(agent)
    install.install(home, agent)
    installed = files(agent)
    hooks = json.loads(installed[agent.hooks_file.name])["hooks"]
    assert set(hooks) == {"SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"}
    assert [group["hooks"][0]["command"] for group in hooks["Stop"]][:-1] == ["say done"]
    assert list(servers(agent)) == ["git", "xinhu"]
    install.install(home, agent)
    assert files(agent) == installed
    assert install.uninstall(agent)
    assert files(agent) == before
    assert not install.uninstall(agent)


def test_what_was_added_to_codexs_settings_afterwards_stays(home):
    install.install(home, codex := install.agent_named("codex"))
    with codex.servers_file.open("a", encoding="utf-8") as file:
        file.write(later := '# work\n[projects."/a"]\ntrust_level = "trusted"\n')
    install.uninstall(codex)
    assert codex.servers_file.read_text(encoding="utf-8") == later


def test_files_that_install_made_go_again(agent, home):
    assert install.check(home, agent) == []
    install.install(home, agent)
    assert [check.ok for check in install.check(home, agent)] == [True]
    install.uninstall(agent)
    assert files(agent) == {}


def test_another_home_is_noticed_and_replaced_and_the_users_additions_stay(agent, home):
    install.install(home / "old", agent)
    text = agent.servers_file.read_text(encoding="utf-8")
    if agent.name == "codex":
        text += 'MINE = "1"\n\n[hooks.state]\nx = 1\n'
    else:
        text = text.replace('"XINHU_HOME"', '"MINE": "1", "XINHU_HOME"')
    agent.servers_file.write_text(text, encoding="utf-8")
    assert not install.check(home, agent)[0].ok
    install.install(home, agent)
    assert install.check(home, agent)[0].ok
    assert servers(agent)["xinhu"]["env"] == {"MINE": "1", "XINHU_HOME": str(home)}
    assert len(json.loads(agent.hooks_file.read_bytes())["hooks"]["Stop"]) == 1


@pytest.mark.parametrize("broken", [b"{oops", b"[1]", b"\xff\xfe{\x00}\x00"])
@pytest.mark.parametrize("which", ["hooks_file", "servers_file"])
def test_a_broken_file_is_named_and_nothing_is_changed(agent, home, which, broken):
    broken = broken + b"\n[" * (which == "servers_file" and agent.name == "codex")
    getattr(agent, which).write_bytes(broken)
    with pytest.raises(InputError, match=getattr(agent, which).name):
        install.install(home, agent)
    assert list(files(agent).values()) == [broken]


_values = st.recursive(
    st.none() | st.integers() | st.text('a{}[],:"\\\n 湖'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab,}"), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text("ab"), _values), _values, st.sampled_from([None, 0, 2, "\t"]))
def test_removing_what_was_added_gives_the_same_text(document, value, indent):
    text = json.dumps(document, indent=indent, ensure_ascii=False)
    grown = json_text.added(text, ("x", "y"), None, value)
    assert json.loads(grown) == document | {"x": {"y": [value]}}
    assert json_text.removed(grown, ("x", "y", 0)) == text
