import json
from zoneinfo import ZoneInfo

import pytest

from tests.support import START
from xinhu.transfer.message_lines import read_messages

CLEAN = {"ref": "1", "session": "7", "role": "user", "text": "明天出发🚄", "at": START.isoformat()}


@pytest.fixture
def file(tmp_path):
    def write(*records, start="", end="\n", encoding="utf-8"):
        path = tmp_path / "chat.jsonl"
        lines = (record if isinstance(record, str) else json.dumps(record, ensure_ascii=False) for record in records)
        path.write_bytes((start + end.join(lines)).encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    "change",
    [
        {"ref": 1, "session": 7, "role": " User", "extra": [1]},
        {"at": "2027-01-06 02:00:00Z"},
        {"at": "2027/1/6 10:00 +0800"},
        {"at": "2027-01-06 02:00:00 UTC"},
        {"at": START.timestamp()},
        {"at": int(START.timestamp() * 1000)},
    ],
)
def test_files_as_people_save_them_read_the_same(file, change):
    expected = list(read_messages(file(CLEAN)))
    shouted = {name.upper(): value for name, value in (CLEAN | change).items()}
    assert list(read_messages(file("", shouted, " ", start="\ufeff", end="\r\n"))) == expected


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (CLEAN | {"at": "2027-01-06 10:00"}, "--timezone"),
        (CLEAN | {"at": "01/02/2027"}, "year first"),
        (CLEAN | {"at": 20270106}, "no Unix time"),
        (CLEAN | {"text": ["a"]}, "`text`"),
        ({"text": "a"}, "has no ref, session, role, at"),
        ("[" * 100_000, "not one JSON object"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named_with_its_cause(file, record, words):
    with pytest.raises(ValueError, match=f"line 2: .*{words}"):
        list(read_messages(file(CLEAN, record)))


def test_a_zone_can_be_given_for_times_without_one(file):
    (message,) = read_messages(file(CLEAN | {"at": "2027-01-06 10:00"}), ZoneInfo("Asia/Shanghai"))
    assert message.at == START


def test_importing_is_all_or_nothing_and_adds_only_what_is_new(file, words_only, xinhu):
    assert "UTF-8" in xinhu("import", file(CLEAN, encoding="utf-16"), check=False).stderr
    assert "line 2" in xinhu("import", file(CLEAN, "oops"), check=False).stderr
    assert "Added 1 " in xinhu("import", file(CLEAN)).stdout
    again = json.loads(xinhu("import", file(CLEAN, CLEAN | {"ref": "2"}), "--json").stdout)
    assert (again["added"], again["already_there"]) == (1, 1)
