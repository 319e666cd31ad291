"""Speech, by the user's own program or an OpenAI-compatible endpoint."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from xinhu.errors import InputError
from xinhu.settings import VoiceSettings
from xinhu.values import Emotion

MOST_CHARS = 500
_PLACE = re.compile(r"\{(text|emotion|pitch|out)\}")
_WAV_HEADER_BYTES = 44


def speak(settings: VoiceSettings, text: str, emotion: Emotion, pitch: float) -> bytes | None:
    """A WAV file's bytes, or None if the program plays the sound itself."""
    text = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    if not 0 < len(text) <= MOST_CHARS:
        raise InputError(f"Give from 1 to {MOST_CHARS} characters to say.")
    if settings.command:
        sound = _run(settings, {"text": text, "emotion": emotion, "pitch": str(pitch)})
    elif settings.url:
        sound = _fetch(settings, text)
    else:
        raise InputError("There is no voice. Set `command` or `url` under [voice] in config.toml.")
    if sound is not None and not (sound[:4] + sound[8:12] == b"RIFFWAVE" and len(sound) > _WAV_HEADER_BYTES):
        raise InputError("The voice gave no sound, or not as a WAV file.")
    return sound


def _run(settings: VoiceSettings, values: dict[str, str]) -> bytes | None:
    name, *arguments = settings.command
    places = set(_PLACE.findall(" ".join(arguments)))
    if (program := shutil.which(str(Path(name).expanduser()))) is None:
        raise InputError(f"The voice's program, {name}, was not found.")
    if "text" in places and program.lower().endswith((".bat", ".cmd")):
        raise InputError("Windows gives a batch file's arguments to a shell. Leave {text} out, and read the input.")
    with TemporaryDirectory(prefix="xinhu-") as folder:
        out = Path(folder, "speech.wav")
        # A leading space keeps a text such as "-w file" from being taken for an option.
        values = values | {"out": str(out), "text": re.sub(r"^(?=[-/@])", " ", values["text"])}
        try:
            status = subprocess.run(
                [program, *(_PLACE.sub(lambda place: values[place[1]], argument) for argument in arguments)],
                input=b"" if "text" in places else values["text"].encode(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=settings.timeout_seconds,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                check=False,
            ).returncode
        except subprocess.TimeoutExpired as error:
            raise InputError(f"{name} did not finish within {settings.timeout_seconds:g} seconds.") from error
        if status:
            raise InputError(f"{name} ended with status {status}. Run it by hand to see why.")
        return (out.read_bytes() if out.exists() else b"") if "out" in places else None


def _fetch(settings: VoiceSettings, text: str) -> bytes:
    from xinhu.companion.calling import calling

    body = {"model": settings.model, "voice": settings.name, "input": text, "response_format": "wav"}
    with calling(settings.url, settings.key_variable, settings.timeout_seconds) as caller:
        return caller.send("POST", "/audio/speech", json=body).content
