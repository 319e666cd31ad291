"""Minds, workspaces, and where Xinhu is present."""

from dataclasses import dataclass
from typing import Annotated

from xinhu.operations.registry import PERSON, Call, Done, operation


@dataclass(frozen=True, slots=True)
class Status:
    mind: str
    workspace: str
    memories: int
    waiting_for_review: int
    present: bool
    paused: bool
    known: bool
    """False until something has been stored in this workspace."""
    text: str


@dataclass(frozen=True, slots=True)
class WorkspaceRow:
    id: str
    paths: list[str]
    mind: str | None
    claimed: bool | None


@dataclass(frozen=True, slots=True)
class Workspaces:
    workspaces: list[WorkspaceRow]


@dataclass(frozen=True, slots=True)
class MindRow:
    name: str
    memories: int


@dataclass(frozen=True, slots=True)
class Minds:
    minds: list[MindRow]


@operation(PERSON)
def status(call: Call) -> Status:
    """Show the mind and workspace in use here."""
    from xinhu.store import records
    from xinhu.store.tables import memories

    place, root = call.mind.place(call.session), call.mind.locator.root
    with call.engine.database.read() as connection:
        active, pending = (
            records.count(connection, place.view.covers(), memories.c.state == state) for state in ("active", "pending")
        )
    lines = [f"Mind {place.mind}, workspace {root}: {active:,} memories."]
    if pending:
        lines.append(f"{pending} written by a model wait for review: see `xinhu review`.")
    lines += call.mind.stable_problems()
    if place.absence:
        lines.append(f"Xinhu is not present: {place.absence}.")
    if place.paused:
        lines.append("This session is paused.")
    lines += call.engine.known_troubles()
    return Status(place.mind, root, active, pending, not place.absence, place.paused, place.exists, "\n".join(lines))


@operation(PERSON, scoped=False)
def minds(call: Call) -> Minds:
    """List the minds of this home."""
    from xinhu.store import directory

    with call.engine.database.read() as connection:
        return Minds([MindRow(*item) for item in directory.mind_sizes(connection).items()])


@operation(PERSON, command="workspace list", scoped=False)
def workspace_list(call: Call) -> Workspaces:
    """List the workspaces, with their claims and bindings."""
    from xinhu.store import directory

    with call.engine.database.read() as connection:
        known = directory.all_workspaces(connection)
    return Workspaces([WorkspaceRow(item.id, item.paths, item.mind, item.claimed) for item in known])


@operation(PERSON, command="workspace claim")
def workspace_claim(call: Call) -> Done:
    """Have Xinhu present in this workspace."""
    _choose(call, claimed=True)
    absence = call.mind.place().absence
    return Done(f"Claimed, but {absence}." if absence else f"Xinhu is present in {call.mind.locator.root}.")


@operation(PERSON, command="workspace release")
def workspace_release(call: Call) -> Done:
    """Give this workspace no text, tools or capture. Its memories stay."""
    _choose(call, claimed=False)
    return Done(f"Xinhu has left {call.mind.locator.root}. Its memories are kept.")


@operation(PERSON, command="workspace bind")
def workspace_bind(call: Call, name: Annotated[str, "The mind, new or existing."]) -> Done:
    """Have this workspace use another mind."""
    from xinhu.memory.places import mind_name

    _choose(call, mind=mind_name(name))
    return Done(f"{call.mind.locator.root} now uses the mind {mind_name(name)}.")


@operation(PERSON, command="workspace merge", in_process=True, scoped=False)
def workspace_merge(
    call: Call,
    source: Annotated[str, "The id or folder of the workspace that is dissolved."],
    target: Annotated[str, "The id or folder of the workspace that takes its memories and paths."],
) -> Done:
    """Join two workspaces that are one project."""
    from xinhu.memory import places

    places.merge(call.engine.database, source, target)
    return Done("The two workspaces are now one.")


def _choose(call: Call, **choices: object) -> None:
    call.mind.locator.choose_for_workspace(call.mind.place(create=True).view, **choices)
