"""Minds with a little of everything, and what must be the same after one has been carried somewhere."""

import random
from compression import zstd
from contextlib import suppress
from zipfile import ZipFile

from sqlalchemy import select

from tests.support import files_holding, said, tell
from xinhu import Mind
from xinhu.errors import InputError
from xinhu.operations import Call, persona
from xinhu.store import directory, tables

QUERIES = ["which port", "我住在哪里", "deploy", "oven 烤箱", "where do I work", "yesterday"]
SENTENCES = [
    "I work at Larkspur",
    "I now work at Tidewell",
    "我住在杭州",
    "我搬到成都了",
    "Never push to main",
    "以后都用中文回答我",
    "The staging server listens on port 8443",
    "太棒了,谢谢你",
    "The oven is broken again, and the deploy failed yesterday",
    "  leading, trailing and\r\nodd\x0b breaks \n",
    "---\nid: abcdefghijkl\n---\n## 10:00 user <!-- xinhu abcdefghijkl -->\n&#x0020; &amp; 烤箱 🙂",
]
TITLES = [None, "no", "1e3", "a: b # c", "CON", "two\nlines\x85", "*star", "标题"]


def call_on(mind):
    return Call(lambda: mind.engine, workspace=mind.locator.folder)


def live(mind, clock, other_folder, seed):
    chance = random.Random(seed)
    other = Mind(mind.engine, workspace=other_folder, clock=clock)
    for step in range(14):
        here, text = chance.choice([mind, mind, other]), chance.choice(SENTENCES)
        clock.advance(hours=chance.randrange(30), microseconds=chance.randrange(10**6))
        tell(here, text, ("assistant", f"Noted: {chance.choice(SENTENCES)}"), chance.choice(SENTENCES))
        kind, scope = chance.choice(["fact", "rule", "plan", "promise"]), chance.choice(["workspace", "global"])
        memory = here.remember(f"{text} ({step})", kind, scope, title=chance.choice(TITLES), importance=chance.random())
        action = chance.choice(["correct", "supersede", "confirm", "doubt", "sink", "forget", "erase", "sleep"])
        with suppress(InputError):
            if action in ("forget", "erase"):
                here.forget(memory.id, erase=action == "erase")
            else:
                here.sleep() if action == "sleep" else here.revise(memory.id, action, f"The port is {8000 + step}")
    mind.intend("Renew the certificate", triggers=["certificate", "证书"], due=clock())
    mind.observe([said("off the record: I dislike the oven", at=clock(), speaker="Ann")])
    mind.context("which port does staging use", "a session")
    persona.preset(call_on(mind), "stoic-guardian", "workspace")
    (mind.engine.home / "personas" / "mind-main.md").write_text("I am terse. 我话少。", encoding="utf-8")
    mind.sleep()


def portrait(mind):
    """Every row, with ids in the place of keys, and the answers to some questions."""
    with mind.engine.database.read() as connection:

        def rows(table):
            return [dict(row) for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()]

        ids = {row["key"]: row["id"] for row in rows(tables.memories)}
        places = {0: "global"} | {item.key: (item.id, item.paths) for item in directory.all_workspaces(connection)}
        names = dict.fromkeys(("memory_key", "source_key", "other_key", "forgotten_with"), ids)
        names |= dict.fromkeys(("workspace_key", "heart"), places)
        local = {"key", "mind_key", "revision", "stable", "stable_revision"}
        found = {
            table.name: [
                {name: names[name].get(row[name]) if name in names else row[name] for name in row.keys() - local}
                for row in rows(table)
            ]
            for table in tables.metadata.sorted_tables
            if table.name not in ("marks", "jobs")
        }
    return found | {
        "recalls": [mind.recall(query, all_workspaces=everywhere) for query in QUERIES for everywhere in (False, True)],
        "stable": mind.context("", peek=True).stable,
        "feeling": mind.feeling(),
    }


def portrait_at_next_start(mind):
    """A running index still counts the words of erased rows in its statistics, which shifts scores a little."""
    with Mind(mind.engine.home, workspace=mind.locator.folder, clock=mind.now) as reopened:
        return portrait(reopened)


def holding(home, text):
    """The names of the home's files that hold the text, within archives too."""

    def is_in(archive):
        with ZipFile(archive) as zipped:
            members = (name for name in zipped.namelist() if name.endswith(".zst"))
            return any(text.encode() in zstd.decompress(zipped.read(name)) for name in members)

    in_names = [path.name for path in home.rglob("*") if text in path.name]
    return files_holding(home, text) + [path.name for path in home.rglob("*.zip") if is_in(path)] + in_names
