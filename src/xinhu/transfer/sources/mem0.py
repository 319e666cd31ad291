"""What mem0's `get_all` returns, saved as JSON."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from xinhu.transfer.sources.neutral import Advice, Item, Note, Notes, ref_of
from xinhu.transfer.sources.reading import Moment, Reading, Row, Words, json_of, label, opening_keys

NAME = "mem0"
_DEFAULT_PAGE = 20


class _Memory(Row):
    id: str = ""
    memory: str
    created_at: Moment = None
    updated_at: Moment = None
    expiration_date: Moment = None
    user_id: str = ""
    categories: Words = Field([])


def recognises(path: Path) -> bool:
    return not opening_keys(path).isdisjoint({"results.item.memory", "item.memory"})


def read(path: Path, reading: Reading) -> Iterator[Item]:
    saved = json_of(path)
    page = (
        {key.strip().lower(): value for key, value in saved.items()} if isinstance(saved, dict) else {"results": saved}
    )
    found = reading.rows(_Memory, page.get("results"), path)
    is_shared = len({label(item.user_id) for item in found if item.user_id}) > 1
    yield Notes(
        [
            Note(
                ref=item.id or ref_of(item.memory),
                text=f"{item.user_id}: {item.memory}" if is_shared and item.user_id else item.memory,
                at=item.created_at or item.updated_at or reading.saved_at(path),
                used_at=item.updated_at,
                cues=item.categories,
                sunk=bool(item.expiration_date and (datetime.now(UTC) - item.expiration_date).days > 0),
            )
            for item in found
        ]
    )
    if page.get("next"):
        yield Advice(f"{path} is one page of several. Save and import the others too.")
    elif len(found) == _DEFAULT_PAGE:
        yield Advice(
            f"{path} has {_DEFAULT_PAGE} memories, which is all that `get_all` gives unless `top_k` is raised."
        )
