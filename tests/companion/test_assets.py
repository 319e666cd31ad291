import os
import subprocess
import sys
import time

import httpx
import pytest

from tests.companion.stand_ins import picture
from tests.support import launch, loopback
from xinhu.companion import assets
from xinhu.errors import InputError, NotFoundError

WEBM = b"\x1a\x45\xdf\xa3\x9f\x42\x86\x81\x01\x42\x82\x84webm" + bytes(40)
TOO_MUCH = picture() + bytes(assets.LARGEST_BYTES)


@pytest.fixture
def add(home):
    return lambda content: assets.add(home, content, "joy", "added")


@pytest.mark.parametrize("kind", ["png", "gif", "webp", "jpeg", "webm"])
def test_a_type_is_told_by_content(add, tmp_path, kind):
    (file := tmp_path / "小猫.txt").write_bytes(WEBM if kind == "webm" else picture(kind))
    assert add(assets.fetch(str(file))).file.endswith(f".{kind}")


@pytest.mark.parametrize(
    "content",
    [b"", b"<svg onload='alert(1)'/>", picture()[:50], picture("BMP"), picture(size=(5000, 1)), TOO_MUCH],
    ids=["empty", "SVG", "cut short", "BMP", "too wide", "too large"],
)
def test_what_is_no_fit_picture_is_refused_and_leaves_nothing(add, home, content):
    with pytest.raises(InputError, match=r"no whole PNG|10 MB"):
        add(content)
    assert not (home / "assets").exists()


def test_there_is_a_limit_to_their_number(add, monkeypatch):
    monkeypatch.setattr(assets, "MOST_ASSETS", 1)
    assert add(picture()) == add(picture())
    with pytest.raises(InputError, match="makes room"):
        add(picture("GIF"))


def test_a_download_follows_redirects_and_says_why_it_failed_without_its_address(monkeypatch):
    replies = {"/a": (200, {}, picture()), "/moved": (302, {"Location": "/a"}, b""), "/gone": (404, {}, b"")}
    replies |= {"/huge": (200, {}, TOO_MUCH), "/loop": (302, {"Location": "/loop"}, b""), "/slow": (200, {}, b"")}
    monkeypatch.setattr(assets, "_DOWNLOAD_SECONDS", 1)

    def respond(request):
        time.sleep(1.2 * request.path.startswith("/slow"))
        return replies[request.path.partition("?")[0]]

    with loopback(respond) as url:
        assert assets.fetch(f"{url}/moved") == picture()
        for path, cause in {"gone": "404", "huge": "10 MB", "loop": "Redirects", "slow": "Timeout"}.items():
            with pytest.raises(InputError, match=cause) as refusal:
                assets.fetch(f"{url}/{path}?signature=s3cret")
            assert "s3cret" not in str(refusal.value)
    with pytest.raises(InputError, match="http or https"):
        assets.fetch("file:///a.png")


def test_a_shell_gets_hints_assets_and_refusals_over_http(home, words_only, xinhu, tmp_path):
    (file := tmp_path / "joy.png").write_bytes(picture())
    id = xinhu("companion", "add", "joy", file).stdout.partition("[")[2][:8]
    address = launch(home)
    with httpx.Client(base_url=f"http://127.0.0.1:{address.port}", trust_env=False) as stranger:
        signed = {"headers": {"Authorization": f"Bearer {address.token}"}}
        assert [stranger.get("/render-hints").status_code, stranger.post("/interact").status_code] == [401, 401]
        assert stranger.get("/render-hints?language=zh", **signed).json()["line"] == "待机中，留着一只耳朵。"
        assert stranger.post("/interact", json={"kind": "kick"}, **signed).status_code == 400
        replies = [stranger.post("/interact?language=zh", json={"kind": "feed"}, **signed) for _ in range(31)]
        assert [reply.status_code for reply in replies] == [200] * 30 + [429]
        assert replies[0].json()["line"] == "能量补充完毕，谢谢。"
        served = stranger.get(asset := replies[0].json()["asset"])
        assert (served.content, served.headers["content-type"]) == (picture(), "image/png")
        assert stranger.get("/assets/..%2Fservice.json").status_code == 404
        assert id in xinhu("companion", "status").stdout
        xinhu("companion", "remove", id)
        assert stranger.get(asset).status_code == 404


def test_a_built_in_action_cannot_be_removed(home):
    with pytest.raises(NotFoundError):
        assets.remove(home, "joy")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_the_terminal_pet_takes_keys(home, words_only, xinhu):
    import pty

    assert "(o _ o)" in xinhu("pet").stdout
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "xinhu", "pet"], stdin=theirs, stdout=theirs, env=os.environ | {"TERM": "xterm"}
    ) as shell:
        os.close(theirs)
        for key, awaited in ((b"f", b"Idling"), (b"q", b"Fuel!")):
            screen = b""
            while screen.count(awaited) < 2:
                screen += os.read(ours, 4096)
            os.write(ours, key)
    os.close(ours)
    assert shell.returncode == 0
