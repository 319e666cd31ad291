"""Where things are, the settings that a page may change, and the service's health."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from xinhu.errors import InputError, NotFoundError
from xinhu.operations.registry import HOST, Call, operation

# None of these can send text anywhere new, run a program, or name a file.
_ALLOWED = (
    "user_name",
    "wording",
    "presence",
    "quality",
    "last_session",
    "persona",
    "mind_tools",
    "mirror",
    "backup_days",
    "feeling.enabled",
    "feeling.reflexes",
    "feeling.scope",
    "llm.daily_tokens",
    "pet.autonomy",
    "pet.speaks",
    "pet.menu",
    "heartbeat.thoughts",
    "heartbeat.speak_up",
    "heartbeat.quiet_from",
    "heartbeat.quiet_until",
)
_LOG_BYTES = 8000


@dataclass(frozen=True, slots=True)
class Whereabouts:
    mind: str
    workspace: str | None


@dataclass(frozen=True, slots=True)
class Option:
    key: str
    value: Any
    choices: list[str]
    overridden: bool
    """A XINHU_* variable sets it, so the file does not count."""


@dataclass(frozen=True, slots=True)
class Options:
    options: list[Option]


@dataclass(frozen=True, slots=True)
class Health:
    version: str
    home: str
    model: str
    without_vectors: int | None
    """None while there is no encoder."""
    troubles: list[str]
    log: str


@operation(HOST)
def locate(call: Call, id: Annotated[str | None, "A memory. Without one, the latest."] = None) -> Whereabouts:
    """Find the folder of a memory's workspace. For a global one, that is where it was said."""
    from sqlalchemy import select

    from xinhu.store import records
    from xinhu.store.tables import GLOBAL, memories, workspace_paths

    place = call.mind.place(call.session)
    # The sum keeps the database walking back from the last row, and off an index that it would have to sort.
    wanted = [memories.c.mind_key + 0 == place.view.mind, memories.c.workspace_key != GLOBAL]
    with call.engine.database.read() as connection:
        if id is not None:
            if (record := records.find(connection, id)) is None or record.mind_key != place.view.mind:
                raise NotFoundError("This mind has no memory with that id.")
            cited = records.sources_of(connection, [record.key]) if record.workspace_key == GLOBAL else ()
            wanted.append(memories.c.key.in_([record.key, *sorted(cited)[:1]]))
        key = connection.scalar(
            select(memories.c.workspace_key).where(*wanted).order_by(memories.c.key.desc()).limit(1)
        )
        folder = connection.scalar(select(workspace_paths.c.path).where(workspace_paths.c.workspace_key == key))
    return Whereabouts(place.mind, folder)


@operation(HOST, scoped=False)
def options(
    call: Call,
    key: Annotated[str | None, "The setting to change."] = None,
    value: Annotated[bool | int | str | None, "Its new value."] = None,
) -> Options:
    """List the settings that the dashboard may change, or change one. `xinhu config` has them all."""
    import os

    from xinhu.settings import flatten

    settings_file = call.engine.settings_file
    if key is not None:
        if key not in _ALLOWED or value is None:
            raise InputError(f"Give a `value` for one of {', '.join(_ALLOWED)}. `xinhu config` sets the others.")
        settings_file.save(key, value)
    current, variables = settings_file.current, {name.lower() for name in os.environ}
    values = {name: value for name, value, _ in flatten(current)}
    return Options(
        [
            Option(name, values[name], _choices(current, name), f"xinhu_{name.replace('.', '__')}" in variables)
            for name in _ALLOWED
        ]
    )


def _choices(section: Any, key: str) -> list[str]:
    name, _, rest = key.partition(".")
    if rest:
        return _choices(getattr(section, name), rest)
    kind = type(section).model_fields[name].annotation
    return list(get_args(kind)) if getattr(kind, "__origin__", None) is Literal else []


@operation(HOST, scoped=False)
def health(call: Call) -> Health:
    """Show the state of the vectors and the end of the service's log. `doctor` looks deeper."""
    from importlib.metadata import version

    from xinhu.hosts.service import LOG_FILE

    engine, encoder = call.engine, call.engine.encoder()
    log = engine.home / LOG_FILE
    tail = log.read_bytes()[-_LOG_BYTES:].decode(errors="replace") if log.exists() else ""
    waiting, model = (
        len(engine.backlog(encoder)) if encoder else None,
        engine.settings_file.current.encoder_in_use.model,
    )
    return Health(version("xinhu"), str(engine.home), model, waiting, engine.troubles(encoder, 0), tail)
