"""Making pictures and speech for a pet."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from xinhu.errors import InputError
from xinhu.operations.companion import Wording, pet_of
from xinhu.operations.registry import HOST, PERSON, TERMINAL, Call, Done, operation
from xinhu.values import Emotion

Words = Annotated[str | None, "Up to 500 characters. By default the pet's present line."]
_WISH_CHARS = 500


@dataclass(frozen=True, slots=True)
class WorkflowReport:
    ok: bool
    text: str


@dataclass(frozen=True, slots=True)
class Speech:
    """A WAV file in base64, or None if the voice has played the sound itself."""

    wav: str | None


@operation(PERSON, command="companion draw", in_process=True, scoped=False)
def draw(
    call: Call,
    emotion: Annotated[Emotion, "What to show."],
    description: Annotated[str, "More for the prompt, which is sent to the provider."] = "",
) -> Done:
    """Have a picture of an emotion made, and add it to the pet's assets."""
    from xinhu.companion.visuals.order import Order
    from xinhu.memory.intake import clean

    if len(description) > _WISH_CHARS:
        raise InputError(f"A description may have at most {_WISH_CHARS} characters.")
    company, settings = call.engine.company, call.engine.settings_file.current.visuals
    job = company.studio.take(Order(emotion, clean(description).strip(), settings), call.mind.now())
    company.paint()
    if job.problem:
        raise InputError(job.problem)
    return Done(f"Added [{job.asset}] for {emotion}." if job.asset else "It is being made, and will join the assets.")


@operation(TERMINAL, command="companion check", scoped=False)
def workflow_check(call: Call) -> WorkflowReport:
    """Check that ComfyUI has every node and model of the workflow in the `visuals` settings. It runs nothing."""
    from xinhu.companion.visuals import comfyui

    if (settings := call.engine.settings_file.current.visuals).provider != "comfyui":
        raise InputError(f"This checks ComfyUI, and `visuals.provider` is {settings.provider}.")
    problems = comfyui.check(settings)
    return WorkflowReport(not problems, "\n".join(problems) or "ComfyUI answers, and has all that the workflow needs.")


@operation(HOST)
def speech(call: Call, text: Words = None, language: Wording = None) -> Speech:
    """Get a line as sound, from the configured voice."""
    sound = _voiced(call, text, language)
    return Speech(base64.b64encode(sound).decode() if sound else None)


@operation(TERMINAL, positional=("text",))
def speak(
    call: Call,
    text: Words = None,
    out: Annotated[Path, "A new WAV file, if the voice writes one."] = Path("speech.wav"),
) -> Done:
    """Say something with the configured voice."""
    from xinhu.operations.keeping import whole
    from xinhu.paths import write_private
    from xinhu.transfer.backups import require_free

    file = require_free(whole(out))
    if (sound := _voiced(call, text, None)) is None:
        return Done("Said. The voice's command has no {out}, so there is no file.")
    write_private(file, sound)
    return Done(f"Wrote {file}.")


def _voiced(call: Call, text: str | None, language: Wording) -> bytes | None:
    from xinhu.companion import voice

    hints = pet_of(call, language).look()
    settings = call.engine.settings_file.current.voice
    return voice.speak(settings, hints.line if text is None else text, hints.emotion, hints.pitch)
