"""The model's tool for a pet's pictures."""

from typing import Annotated, Literal

from xinhu.operations.companion import actions_of, asset_add, pet_of
from xinhu.operations.companion_media import draw
from xinhu.operations.registry import MODEL, Call, Done, operation
from xinhu.values import Emotion


# An address of the model's choosing could carry a memory out.
@operation(MODEL, approval={"action": ["add"]}, effect="reaches out")
def companion(
    call: Call,
    action: Annotated[Literal["list", "add", "draw"], "add needs the user's approval."],
    emotion: Annotated[Emotion, "When it is played."] = "joy",
    value: Annotated[str, "For add, a file or URL; for draw, an optional description."] = "",
) -> Done:
    """List the desktop pet's actions and their weights, give it a picture or clip, or have one drawn."""
    if action == "add":
        return asset_add(call, emotion, value)
    if action == "draw":
        return draw(call, emotion, value)
    lines = [
        f"[{item.id}] {item.emotion}, {item.origin}: {'retired' if item.retired else item.weight}"
        for item in actions_of(pet_of(call))
    ]
    lines += (
        f"{job.emotion}: {job.problem or 'being made'}"
        for job in list(call.engine.company.studio.jobs)
        if not job.asset
    )
    return Done("\n".join(lines))
