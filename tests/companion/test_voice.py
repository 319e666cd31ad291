import json
import sys
import time
import wave
from io import BytesIO

import numpy as np
import pytest

from tests.support import loopback, program
from xinhu.companion.voice import speak
from xinhu.errors import InputError
from xinhu.settings import SettingsFile, VoiceSettings


def loud_seconds(sound):
    with wave.open(BytesIO(sound)) as file:
        return (np.abs(np.frombuffer(file.readframes(10**7), np.int16)) > 500).sum() / file.getframerate()


def python(script, *arguments, **settings):
    return VoiceSettings(command=[sys.executable, "-c", script, *arguments], **settings)


def test_espeak_makes_a_real_wav_from_the_command_in_the_file(home, words_only, xinhu, workspace):
    assert "no voice" in xinhu("speak", check=False).stderr
    command = json.dumps([program("espeak-ng"), "-v", "cmn", "-w", "{out}", "{text}"])
    (home / "config.toml").write_text(f"[voice]\ncommand = {command}\n", encoding="utf-8")
    xinhu("speak", "你好，我是心湖")
    assert loud_seconds((workspace / "speech.wav").read_bytes()) > 0.5


@pytest.mark.parametrize("how", [["{text}"], []], ids=["as an argument", "on the input"])
def test_a_text_stays_text(tmp_path, how):
    text = f"-w{tmp_path / 'a'} $(touch {tmp_path / 'b'}) {{out}}"
    assert loud_seconds(speak(VoiceSettings(command=[program("espeak-ng"), "-w", "{out}", *how]), text, "joy", 1)) > 1
    assert list(tmp_path.iterdir()) == []


def test_only_the_file_sets_the_command(home, monkeypatch):
    monkeypatch.setenv("XINHU_VOICE__COMMAND", '["say"]')
    settings_file = SettingsFile(home)
    with pytest.raises(InputError, match="your own edit"):
        settings_file.save("voice.command", ["say"])
    assert settings_file.current.voice.command == []


def test_a_program_may_play_the_sound_itself():
    assert (
        speak(python("import sys; assert sys.argv[1:] == ['joy', '1.1']", "{emotion}", "{pitch}"), "hi", "joy", 1.1)
        is None
    )


@pytest.mark.parametrize(
    ("voice", "text", "cause"),
    [
        (python("exit(3)"), "hi", "status 3"),
        (python("", "{out}"), "hi", "no sound"),
        (python("import time; time.sleep(9)", timeout_seconds=0.2), "hi", "did not finish"),
        (VoiceSettings(command=["no-such-voice"]), "hi", "not found"),
        (python(""), "a" * 501, "500"),
        (python(""), " \0", "500"),
    ],
    ids=range(6),
)
def test_a_programs_failure_is_named(voice, text, cause):
    with pytest.raises(InputError, match=cause):
        speak(voice, text, "calm", 1)


def test_an_endpoint_is_asked_for_wav_and_its_failures_are_named():
    sound, bodies = b"RIFF\0\0\0\0WAVE" + bytes(100), []
    replies = [(200, sound), (400, b'{"error": {"message": "No such voice"}}'), (200, b""), None]

    def respond(request):
        bodies.append((request.path, json.loads(request.body)))
        status, body = replies.pop(0) or time.sleep(1.1) or (200, b"")
        return status, {}, body

    with loopback(respond) as url:
        voice = VoiceSettings(url=f"{url}/v1/", model="kokoro", name="zf", timeout_seconds=1)
        assert speak(voice, "你好", "calm", 1) == sound
        for cause in ("No such voice", "no sound", "within 1 seconds"):
            with pytest.raises(InputError, match=cause):
                speak(voice, "hi", "calm", 1)
    assert bodies[0] == (
        "/v1/audio/speech",
        {"model": "kokoro", "voice": "zf", "input": "你好", "response_format": "wav"},
    )
