"""A pet's brain, its assets, and the heartbeat."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from xinhu.operations.registry import HOST, PERSON, Call, Done, operation
from xinhu.values import Emotion, Language, Memory
from xinhu.values.temper import CAUSES, Hints, Interaction

if TYPE_CHECKING:
    from xinhu.pet import Pet

Wording = Annotated[Language | None, "The language of the lines. By default the `wording` setting's."]
_LISTED = 10


@dataclass(frozen=True, slots=True)
class PetAction:
    """`asset` is its file's address on the service."""

    id: str
    emotion: Emotion
    origin: str
    weight: float
    answered: int
    ignored: int
    retired: bool
    asset: str | None


@dataclass(frozen=True, slots=True)
class Spoken:
    at: datetime
    id: str
    text: str


@dataclass(frozen=True, slots=True)
class Unfinished:
    """A picture that is being made, or that failed."""

    emotion: Emotion
    problem: str | None


@dataclass(frozen=True, slots=True)
class CompanionState:
    """`dsh_pet` is found, too old, refusing (it wants `pet.key_variable`) or absent."""

    hints: Hints
    dsh_pet: str
    actions: list[PetAction]
    remarks: list[Spoken]
    thoughts: list[Memory]
    unfinished: list[Unfinished]


@dataclass(frozen=True, slots=True)
class Beat:
    cue: float | None
    remark: str | None


def pet_of(call: Call, language: Language | None = None, *, create: bool = False) -> Pet:
    """A pet is in no folder, so unless one is named it shows the mind as it is in the project last worked on."""
    from pathlib import Path

    from xinhu.operations.dashboard.household import locate
    from xinhu.pet import Pet

    mind = call.mind if call.workspace else call.mind_in(locate(call).workspace or str(Path.home()))
    return Pet(call.engine, mind.place(create=create), mind.now(), language)


@operation(HOST)
def render_hints(call: Call, language: Wording = None) -> Hints:
    """Get what a pet should show now. Also `GET /render-hints`."""
    return pet_of(call, language).watch()


@operation(PERSON, command="companion interact")
def interact(call: Call, kind: Annotated[Interaction, "What you do."], language: Wording = None) -> Hints:
    """Pat, feed, praise or scold the pet. Also `POST /interact`."""
    return pet_of(call, language, create=True).interact(kind)


@operation(HOST)
def beat(call: Call, language: Wording = None) -> Beat:
    """Say that a person is looking at the dashboard, and get what the mind has a cause to say."""
    (pet := pet_of(call, language)).beat()
    cue = pet.stage.cue(call.mind.now())
    return Beat(cue.at, cue.line) if cue and cue.reason in CAUSES else Beat(None, None)


@operation(PERSON, command="companion status")
def companion_status(call: Call, language: Wording = None) -> CompanionState:
    """Show what the pet is doing, its actions with their weights, and what the mind has said and thought unasked."""
    from xinhu.companion import heartbeat
    from xinhu.operations.finding import list_

    pet = pet_of(call, language)
    with call.engine.database.read() as connection:
        remarks = heartbeat.remarks(connection, call.view(all_workspaces=True), pet.manner.language, _LISTED)
    return CompanionState(
        pet.look(),
        call.engine.company.pet_status,
        actions_of(pet),
        [Spoken(item.at, item.id, item.text) for item in remarks],
        list_(call, "thought", limit=_LISTED, all_workspaces=True).memories,
        [Unfinished(job.emotion, job.problem) for job in list(call.engine.company.studio.jobs) if not job.asset],
    )


def actions_of(pet: Pet) -> list[PetAction]:
    return [
        PetAction(
            item.id,
            item.emotion,
            item.origin,
            item.weight,
            item.answered,
            item.ignored,
            item.is_retired,
            item.file and f"/assets/{item.file}",
        )
        for item in pet.actions()
    ]


@operation(PERSON, command="companion add", in_process=True, scoped=False)
def asset_add(
    call: Call,
    emotion: Annotated[Emotion, "When it is played."],
    path: Annotated[str, "A file or an http(s) address: PNG, GIF, WebP, JPEG, WebM or MP4, of up to 10 MB."],
) -> Done:
    """Give the pet a picture or a clip for an emotion."""
    from xinhu.companion import assets
    from xinhu.transfer.backups import DAILY_ASSET_BYTES, daily_holds_assets

    action = assets.add(call.engine.home, assets.fetch(path), emotion, "added")
    left_out = f" The assets have over {DAILY_ASSET_BYTES // 2**20} MB, so only `xinhu backup` keeps them."
    return Done(f"Added [{action.id}] for {emotion}.{'' if daily_holds_assets(call.engine.home) else left_out}")


@operation(PERSON, command="companion remove", scoped=False)
def asset_remove(call: Call, id: Annotated[str, "The asset's id."]) -> Done:
    """Delete an asset."""
    from xinhu.companion import assets

    assets.remove(call.engine.home, id.strip("[] "))
    return Done("Removed.")
