import hashlib
import json
import shutil
import subprocess
import sys
import threading

import httpx
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from tests.support import Embeddings, eventually, loopback, said, texts
from xinhu import Mind
from xinhu.language.encoding import loader
from xinhu.language.encoding.cache import GRAPH_FILE, CachedModel
from xinhu.language.encoding.download import fetch_checked
from xinhu.language.encoding.files import ignore_progress
from xinhu.settings import DEFAULT_MODEL, EncoderSettings

WEIGHTS = bytes(range(256)) * 400
DIGEST = hashlib.sha256(WEIGHTS).hexdigest()


@pytest.fixture
def source(model):
    return CachedModel(DEFAULT_MODEL).folder / "source"


@pytest.fixture
def empty_cache(source, home, tmp_path, monkeypatch):
    monkeypatch.setenv("XINHU_CACHE", str(tmp_path / "cache"))
    yield
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)


@pytest.fixture
def api(home, empty_cache, monkeypatch):
    embeddings = Embeddings()
    with loopback(embeddings) as url:
        monkeypatch.setenv("XINHU_ENCODER__URL", url)
        monkeypatch.setenv("XINHU_ENCODER__MODEL", "a-32")
        yield embeddings


def test_a_vector_does_not_depend_on_its_companions(model):
    together = model.encode(["The oven is broken", "烤箱坏了，" * 30, "x"], threads=2)
    assert np.array_equal(together[0], model.encode(["The oven is broken"])[0])


def test_a_broken_download_resumes_where_it_stopped(tmp_path):
    ranges, seen = [], []

    def hub(request):
        ranges.append(request.headers["Range"])
        if len(ranges) == 1:
            return 200, {"Content-Length": len(WEIGHTS)}, WEIGHTS[:30_000]
        return 206, {}, WEIGHTS[int(ranges[-1][6:-1]) :]

    with loopback(hub) as url, httpx.Client(base_url=url) as client:
        with pytest.raises(httpx.HTTPError):
            fetch_checked(client, "weights", DIGEST, tmp_path, ignore_progress)
        fetch_checked(client, "weights", DIGEST, tmp_path, lambda _task, done, total: seen.append((done, total)))
    assert ranges == [None, "bytes=30000-"]
    assert seen[-1] == (len(WEIGHTS), len(WEIGHTS))
    assert (tmp_path / "weights").read_bytes() == WEIGHTS


def test_a_hub_that_serves_other_bytes_is_refused_and_recall_goes_on_by_words(home, empty_cache, monkeypatch):
    with loopback(lambda _request: (200, {}, b"something else")) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        with Mind(home) as mind:
            mind.remember("The oven is broken")
            found = mind.recall("oven")
    assert texts(found) == ["The oven is broken"]
    assert all(words in found.degraded[0] for words in ("words only", "SHA-256", "HF_ENDPOINT", "model add FOLDER"))


def test_case_6_a_model_added_offline_is_rebuilt_unasked_when_its_built_copy_is_cut(source, empty_cache, xinhu):
    offline = {"HF_HUB_OFFLINE": "1"}
    xinhu("remember", "我对花生过敏", **offline)
    assert "model add" in xinhu("doctor", check=False).stdout
    xinhu("model", "add", source, **offline)
    before = xinhu("recall", "food allergy", "--json", **offline).stdout
    with (CachedModel(DEFAULT_MODEL).folder / GRAPH_FILE).open("r+b") as graph:
        graph.truncate(1_000_000)
    assert xinhu("recall", "food allergy", "--json", **offline).stdout == before
    assert json.loads(before)["hits"][0]["text"] == "我对花生过敏"


def test_a_folder_with_another_model_and_a_json_tokenizer_works(source, empty_cache, tmp_path, xinhu):
    folder = tmp_path / "small"
    folder.mkdir()
    assert "is no model" in xinhu("model", "add", folder, check=False).stderr
    tensors = load_file(source / "model.safetensors")
    tensors["embeddings.word_embeddings.weight"] = tensors["embeddings.word_embeddings.weight"][1000:1004].copy()
    save_file(
        {name: value for name, value in tensors.items() if "layer." not in name or "layer.0." in name},
        folder / "model.safetensors",
    )
    config = json.loads((source / "config.json").read_bytes()) | {"num_hidden_layers": 1}
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    vocabulary = {"type": "WordLevel", "vocab": {"?": 0, "oven": 1, "cat": 2, "dog": 3}, "unk_token": "?"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": vocabulary}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    xinhu("model", "add", folder)
    oven, again, cat = loader.load_encoder(EncoderSettings(model=str(folder))).encode(["oven", "oven", "cat"])
    assert np.array_equal(oven, again)
    assert not np.array_equal(oven, cat)
    assert str(folder) in xinhu("config", "encoder.model", "--json").stdout.replace("\\\\", "\\")


def test_case_7_vectors_of_different_models_are_never_mixed(api, home, monkeypatch):
    notes = [f"apple{number} pear{number}" for number in range(8)]
    with Mind(home) as mind:
        mind.observe([said(text, session=text) for text in notes])
    for other_model in ("b-48", "c-48"):
        monkeypatch.setenv("XINHU_ENCODER__MODEL", other_model)
        api.seen.clear()
        with Mind(home) as mind:
            found = mind.recall(notes[3])
        assert set(notes) <= set(api.seen)
        assert (found.hits[0].text, found.unsure, found.degraded) == (notes[3], False, [])


def test_case_7_encoding_again_resumes_after_a_kill(api, home, monkeypatch, xinhu):
    notes = [f"note{number} of many" for number in range(200)]
    with Mind(home) as mind:
        mind.observe(map(said, notes))
    monkeypatch.setenv("XINHU_ENCODER__MODEL", "b-48")
    api.seen.clear()
    halfway = threading.Event()
    with subprocess.Popen([sys.executable, "-m", "xinhu", "model", "fetch"]) as process:
        api.refuse = lambda text: text == notes[60] and not halfway.is_set() and (process.kill(), halfway.set())
        eventually(halfway.is_set)
    api.seen.clear()
    xinhu("model", "fetch")
    assert notes[60] in api.seen
    assert notes[199] not in api.seen
    with Mind(home) as mind:
        assert mind.recall("note7").degraded == []


def test_case_8_a_text_that_the_encoder_fails_on_is_stored_and_encoded_later(api, home):
    api.refuse = lambda text: "third" in text
    with Mind(home) as mind:
        assert (
            len(mind.observe([said(f"the {word} item") for word in ("first", "second", "third", "fourth", "fifth")]))
            == 5
        )
        assert "pending for 1 " in mind.recall("item").degraded[0]
        assert texts(mind.recall("third"))[0] == "the third item"
        api.refuse = lambda _text: False
        assert mind.recall("item").degraded == []
