"""Conversations and prompts that a language model wrote and labelled for this project, in `written/`.

In a conversation, `# TIME` starts a session, `SPEAKER: text {tags}` is a message, and `? question {tags}` is a question
whose evidence is every message with one of its tags.
"""

import json
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.stores import Question, Store
from xinhu import Message

FOLDER = Path(__file__).with_name("written")
_TAGGED = re.compile(r"(.*?)(?:\s\{([\w,-]+)\})?", re.DOTALL)


def written_stores() -> list[Store]:
    return [_read_store(path) for path in sorted(FOLDER.glob("*-*-*.txt"))]


def prompts(language: str) -> dict[str, list[str]]:
    """The lines of each `[section]`."""
    text = (FOLDER / f"prompts-{language}.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^\[(\w+)\]$", text, flags=re.MULTILINE)
    return {title: _lines(lines) for title, lines in zip(parts[::2], parts[1::2], strict=True)}


def needs_store(language: str, half: int) -> Store:
    """Things said in passing, each with a later message that needs it. `half` picks the even or the odd ones."""
    pairs = [line.split(" => ") for line in prompts(language)["needs"][half::2]]
    return _store_of_pairs("needs", f"needs-{language}-{half}", pairs)


def attribute_stores() -> list[Store]:
    """Facts of one pattern, so that the question for one looks much like the answer to another.

    A line holds a fact and its question in English, then in Chinese. They are asked in each language, and across.
    """
    rows = [line.split(" | ") for line in _lines((FOLDER / "attributes.txt").read_text(encoding="utf-8"))]
    return [
        _store_of_pairs(
            "attributes" if said == asked else "across",
            f"attributes-{said}-{asked}",
            [[row[said], row[asked + 1]] for row in rows],
        )
        for said in (0, 2)
        for asked in (0, 2)
    ]


def _store_of_pairs(group: str, name: str, pairs: list[list[str]]) -> Store:
    start, asked = datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 6, 1, tzinfo=UTC)
    messages = [
        Message(ref=str(number), session=str(number), role="user", text=said, at=start + timedelta(days=number))
        for number, (said, _) in enumerate(pairs)
    ]
    questions = [Question(later, asked, "needs", frozenset([str(number)])) for number, (_, later) in enumerate(pairs)]
    return Store(group, name, messages, questions)


def _lines(text: str) -> list[str]:
    return [line.strip().replace("\\n", "\n") for line in text.splitlines() if line.strip()]


def _read_store(path: Path) -> Store:
    messages: list[Message] = []
    questions, tagged, roles = [], defaultdict(set), {"user": "user", "assistant": "assistant"}
    for line in _lines(path.read_text(encoding="utf-8")):
        if line.startswith("# "):
            session = line[2:]
            at = datetime.fromisoformat(session).replace(tzinfo=UTC)
            continue
        body, tags = _TAGGED.fullmatch(line).groups("")
        if body.startswith("? "):
            evidence = frozenset().union(*(tagged[tag] for tag in tags.split(",")))
            # A coding session is about one thing, so all of the one that settled a rule bears on it.
            settling = {messages[int(ref)].session for ref in evidence if path.stem.startswith("coding")}
            related = frozenset(message.ref for message in messages if message.session in settling) - evidence
            questions.append(Question(body[2:], at + timedelta(days=1), "written", evidence, related))
            continue
        speaker, text = body.split(": ", 1)
        role = roles.setdefault(speaker, ("user", "assistant")[len(roles) % 2])
        at += timedelta(seconds=40)
        ref = str(len(messages))
        messages.append(
            Message(ref=ref, session=session, role=role, text=text, at=at, speaker=None if speaker == role else speaker)
        )
        for tag in tags.split(","):
            tagged[tag].add(ref)
    return Store(path.stem.partition("-")[0], path.stem, messages, questions)


def labelled_cases(name: str) -> list[dict]:
    return list(map(json.loads, (FOLDER / "labelled" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()))


def labelled_lines(name: str) -> list[list[str]]:
    """The tab-separated fields of each line, in both languages."""
    paths = sorted((FOLDER / "labelled").glob(f"{name}*.tsv"))
    return [line.split("\t") for path in paths for line in _lines(path.read_text(encoding="utf-8"))]
