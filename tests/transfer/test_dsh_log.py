import json
from compression import zstd

import pytest

from tests.transfer.dsh_samples import assistant, header, numbered, user
from xinhu.errors import InputError
from xinhu.transfer.dsh_log import find_logs, is_log, read_log

TALK = numbered(user("我的猫叫团子"), assistant("Noted."))


def lines(*records):
    return [json.dumps(record, ensure_ascii=False).encode() + b"\n" for record in records]


def frames(*records):
    return b"".join(map(zstd.compress, lines(*records)))


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def texts(path):
    return [message.text for message in read_log(path).messages]


def test_every_frame_of_a_compressed_log_is_read(tmp_path):
    session = read_log(save(tmp_path / "log", frames(header(), *TALK)))
    assert (session.id, session.cwd, session.last_seq) == ("s1", "/code/shop", 1)
    assert [(message.ref, message.role) for message in session.messages] == [("0", "user"), ("1", "assistant")]


def test_a_plain_log_may_have_a_bom_crlf_and_blank_lines(tmp_path):
    content = b"\xef\xbb\xbf" + b"\n".join(lines(header(version=3), *TALK)).replace(b"\n", b"\r\n")
    assert texts(save(tmp_path / "log", content)) == ["我的猫叫团子", "Noted."]


@pytest.mark.parametrize("encode", [frames, lambda *records: b"".join(lines(*records))])
def test_a_tail_torn_at_any_byte_costs_only_the_last_event(tmp_path, encode):
    whole = encode(header(), *TALK)
    for length in range(len(encode(header(), TALK[0])), len(whole) - 1):
        assert texts(save(tmp_path / "log", whole[:length])) == ["我的猫叫团子"]


@pytest.mark.parametrize("changes", [{"origin": "subagent"}, {"isSeeded": True}])
def test_a_subagents_events_and_inherited_ones_give_no_messages(tmp_path, changes):
    assert texts(save(tmp_path / "log", frames(header(**changes), *TALK))) == []


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "line 1: this is not the header"),
        (frames(header(version=9)), "line 1: the log has version 9"),
        (frames(header(cwd=None)), "line 1: the session names no folder"),
        (b"".join([*lines(header()), b"{oops\n", *lines(*TALK)]), "line 2: this is not a JSON object"),
        (b"".join([*lines(header()), b'"\xff"\n']), "line 2: this is not a JSON object"),
        (frames(header(), TALK[0], [1]), "line 3: this is not a JSON object"),
        (frames(header(), {**TALK[0], "data": {}}), "line 2: this is not a DSH event"),
        (frames(header()) + b"not a frame" + frames(*TALK), "line [12] or later: the compressed data is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_log_is_refused_by_file_and_line(tmp_path, content, problem):
    with pytest.raises(InputError, match=f"bad.log, {problem}"):
        read_log(save(tmp_path / "bad.log", content))


def test_a_log_is_known_by_its_content(tmp_path):
    message = {"ref": "1", "session": "s", "role": "user", "text": "hi", "at": "2027-01-02T09:30:00+08:00"}
    assert is_log(save(tmp_path / "renamed.bin", frames(header())))
    assert not is_log(save(tmp_path / "session.v4.jsonl", b"".join(lines(message))))
    assert not is_log(save(tmp_path / "picture.png", b"\x89PNG\r\n\x1a\n"))
    assert not is_log(tmp_path / "missing")
    assert not is_log(tmp_path)


def test_the_highest_version_of_each_session_is_found_from_any_level(tmp_path):
    project = tmp_path / "sessions" / "--code-shop--"
    for name in ("session.jsonl.zstd", "session.v4.jsonl.zstd", "session.lock", "session.v99.jsonl.zstd.tmp"):
        save(project / "a" / name, frames(header()))
    first = save(project / "a" / "session.v10.jsonl.zstd", frames(header()))
    second = save(project / "b" / "session.v3.jsonl", b"".join(lines(header(version=3))))
    assert find_logs(tmp_path) == find_logs(tmp_path / "sessions") == [first, second]
    assert find_logs(first.parent) == find_logs(first) == [first]
