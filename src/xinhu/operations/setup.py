"""Hosts, the model and settings: what is set up once, from a terminal."""

import os
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from xinhu.errors import EncoderError, InputError
from xinhu.operations.registry import TERMINAL, Call, Done, operation
from xinhu.paths import find_home

Host = Annotated[Literal["dsh", "claude-code", "codex"], "dsh is DeepSeek Harness."]
_TITLES = {"dsh": "DeepSeek Harness", "claude-code": "Claude Code", "codex": "Codex"}
DshHome = Annotated[Path | None, "DSH's home. By default DSH_HOME, else ~/.dsh."]


@dataclass(frozen=True, slots=True)
class Setting:
    key: str
    value: Any
    meaning: str


@dataclass(frozen=True, slots=True)
class SettingList:
    settings: list[Setting]


@operation(TERMINAL, scoped=False)
def install(
    call: Call,
    host: Host,
    presence: Annotated[
        Literal["everywhere", "claimed"] | None, "Remember in every workspace, or in claimed ones only."
    ] = None,
    dsh_home: DshHome = None,
) -> Done:
    """Add Xinhu to a host, and fetch the model."""
    from xinhu.hosts.agents import install as agents
    from xinhu.hosts.dsh import install as dsh

    _require_dsh(host, dsh_home)
    settings_file, home = call.engine.settings_file, call.engine.home
    files = [dsh.install(home, dsh_home)] if host == "dsh" else agents.install(home, agents.agent_named(host))
    if presence is None and call.confirm and "presence" not in settings_file.current.model_fields_set:
        presence = (
            "everywhere"
            if call.confirm("Remember in every workspace? If not, only in those you claim.", None)
            else "claimed"
        )
    if presence:
        settings_file.save("presence", presence)
    # A host that is started from the desktop does not see a shell's variables.
    if hub := os.environ.get("HF_ENDPOINT"):
        settings_file.save("encoder.hub", hub)
    try:
        model = model_fetch(call).text
    except EncoderError as error:
        model = f"Until there is a model, recall works by words only. {error}"
    claimed = settings_file.current.presence == "claimed"
    typed = "/xinhu" if host == "dsh" else "xinhu"
    lines = [
        f"Xinhu is registered in {' and '.join(map(str, files))}.",
        f"It acts only where you type `{typed} claim`."
        if claimed
        else f"It remembers in every workspace; typing `{typed} off` pauses a session.",
        model,
        f"Memories stay in {call.engine.home}. What is recalled goes, with the prompt, to the host's model provider.",
        f"Restart {_TITLES[host]} to start using it.",
    ]
    if host == "codex":
        lines.append("Then type `/hooks` there and trust Xinhu's four hooks. Codex skips them until you do.")
    return Done("\n".join(lines))


@operation(TERMINAL, scoped=False)
def uninstall(call: Call, host: Host, dsh_home: DshHome = None) -> Done:
    """Remove Xinhu from a host. The memories stay."""
    from xinhu.hosts.agents import install as agents
    from xinhu.hosts.dsh import install as dsh

    _require_dsh(host, dsh_home)
    removed = dsh.uninstall(dsh_home) if host == "dsh" else agents.uninstall(agents.agent_named(host))
    outcome = f"Removed; restart {_TITLES[host]}." if removed else f"Xinhu was not installed in {_TITLES[host]}."
    return Done(f"{outcome} The memories are still in {find_home()}.")


def _require_dsh(host: str, dsh_home: Path | None) -> None:
    if dsh_home and host != "dsh":
        raise InputError("`--dsh-home` is for dsh. CLAUDE_CONFIG_DIR and CODEX_HOME move the other hosts' folders.")


@operation(TERMINAL, command="model fetch", scoped=False)
def model_fetch(call: Call) -> Done:
    """Download the encoder model if it is missing, and encode the memories that wait for it."""
    from xinhu.language.encoding.loader import load_encoder
    from xinhu.memory import backlog

    settings = call.engine.settings_file.current.encoder
    encoder = load_encoder(settings, call.progress, insist=True)
    backlog.agree_on(call.engine.database, encoder.identity)
    call.engine.encode_all()
    return Done(f"The model {settings.model} is ready.")


@operation(TERMINAL, command="model add", scoped=False)
def model_add(call: Call, folder: Annotated[Path, "A copy of a Hugging Face model's files."]) -> Done:
    """Use a model from a folder, with no network."""
    from xinhu.language.encoding.cache import CachedModel
    from xinhu.language.encoding.files import matches_pins
    from xinhu.language.encoding.loader import load_encoder
    from xinhu.settings import DEFAULT_MODEL, EncoderSettings

    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    model = DEFAULT_MODEL if matches_pins(DEFAULT_MODEL, folder) else str(folder)
    if model == DEFAULT_MODEL:
        CachedModel(model).adopt(folder)
    # Tried before it is saved, so that a bad folder leaves the present model in use.
    load_encoder(EncoderSettings(model=model), call.progress, insist=True)
    settings_file = call.engine.settings_file
    for key, value in (("model", model), ("url", "")):
        if getattr(settings_file.current.encoder, key) != value:
            settings_file.save(f"encoder.{key}", value)
    return model_fetch(call)


@operation(TERMINAL, scoped=False, positional=("key", "value"))
def config(
    call: Call,
    key: Annotated[str | None, "A setting, such as encoder.hub."] = None,
    value: Annotated[str | None, "Its new value. A list is written as in TOML."] = None,
) -> SettingList:
    """Show the settings, or change one."""
    from xinhu.settings import SettingsFile, flatten

    settings_file = SettingsFile(find_home())
    known = {name: current for name, current, _ in flatten(settings_file.current)}
    if key is not None and key not in known:
        raise InputError(f"There is no setting `{key}`. `xinhu config` lists them.")
    if key is not None and value is not None:
        settings_file.save(key, _typed(value, like=known[key]))
    return SettingList([Setting(*item) for item in flatten(settings_file.current) if key in (None, item[0])])


def _typed(value: str, like: object) -> object:
    if not isinstance(like, str):
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"value = {value}")["value"]
    return [value] if isinstance(like, list) and not value.startswith("[") else value


@operation(TERMINAL, scoped=False)
def stop(call: Call) -> Done:
    """Stop the service. An open host starts it again."""
    from xinhu.hosts import service

    return Done("The service has stopped." if service.stop(find_home()) else "No service was running.")
