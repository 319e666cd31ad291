import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.support import rules, run_sql, said, texts
from xinhu import Mind, XinhuError
from xinhu.engine import Engine
from xinhu.memory import roots
from xinhu.store import database, migrations
from xinhu.store.postgres.schema import OWN_INDEX
from xinhu.store.tables import metadata

WRITER = """
import sys
from xinhu import Mind
with Mind() as mind:
    for number in range(int(sys.argv[2])):
        print(mind.remember(f"writer {sys.argv[1]} wrote note {number}").id, flush=True)
"""


def test_the_migrations_build_exactly_the_declared_schema(home):
    with closing(Engine(home)) as engine, engine.database.read() as connection:
        only_shared = {"include_name": lambda name, *_: not (name or "").startswith(OWN_INDEX)}
        assert compare_metadata(MigrationContext.configure(connection, opts=only_shared), metadata) == []
    assert ScriptDirectory.from_config(migrations.configuration()).get_current_head() == database.SCHEMA


def test_case_5_writers_that_start_together_lose_nothing_when_one_is_killed(home, words_only, database_kind):
    notes = 200 if database_kind == "sqlite" else 30
    with ExitStack() as stack:
        commands = ([sys.executable, "-c", WRITER, str(number), str(notes)] for number in range(4))
        writers = [stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)) for command in commands]
        acknowledged = [writers[0].stdout.readline() for _ in range(notes // 2)]
        writers[0].kill()
        acknowledged += [line for writer in writers for line in writer.stdout]
    assert [writer.returncode for writer in writers[1:]] == [0, 0, 0]
    assert len(acknowledged) >= 3.5 * notes
    assert {line.decode().strip() for line in acknowledged} <= set(run_sql(home, "SELECT id FROM memories"))
    assert database_kind != "sqlite" or run_sql(home, "PRAGMA integrity_check") == ["ok"]


def test_two_engines_on_one_home_see_each_others_changes(mind, home, workspace):
    with Mind(home, workspace=workspace) as other:
        mind.remember("The oven is broken")
        assert texts(other.recall("oven")) == ["The oven is broken"]
        mind.forget(other.recall("oven").hits[0].id)
        assert other.recall("oven").hits == []


@pytest.mark.database("sqlite")
def test_a_full_disk_refuses_the_write_and_keeps_the_rest(mind):
    mind.remember("The oven is broken")
    with mind.engine.database.read() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    with pytest.raises(XinhuError, match="disk is full"):
        mind.observe([said("oven " * 50_000)])
    assert texts(mind.recall("oven")) == ["The oven is broken"]


def test_readings_of_an_older_version_are_made_again(home, words_only, database_kind):
    with Mind(home) as mind:
        mind.remember("The oven is broken")
    zeros = "zeroblob(length(terms))" if database_kind == "sqlite" else "decode(repeat('00', length(terms)), 'hex')"
    run_sql(home, f"UPDATE memories SET reader = 0, terms = {zeros}")
    with Mind(home) as mind:
        assert texts(mind.recall("oven")) == ["The oven is broken"]


def test_a_home_of_a_newer_version_is_refused_with_advice(home):
    Engine(home).close()
    run_sql(home, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(XinhuError, match="Upgrade Xinhu"):
        Mind(home)


@pytest.mark.database("sqlite")
def test_a_damaged_home_is_refused_with_advice(home):
    Engine(home).close()
    (home / "xinhu.db").write_bytes(b"not a database" * 100)
    with pytest.raises(XinhuError, match="damaged"):
        Mind(home)


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_only_the_owner_can_read_the_home(mind, home):
    mind.remember("The oven is broken")
    mind.context("hello", "s")
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)] == []


@pytest.mark.database("sqlite")
def test_a_home_of_the_first_release_opens_whole_and_its_first_sleep_catches_up(home, words_only, workspace, clock):
    home.mkdir()
    with closing(sqlite3.connect(home / "xinhu.db")) as connection:
        connection.executescript((Path(__file__).with_name("released") / "0001.sql").read_text(encoding="utf-8"))
        connection.execute("UPDATE workspace_paths SET path = ?", [canonical_root(workspace)])
        connection.commit()
    kept = "SELECT id || kind || state || at || text FROM memories WHERE key <= 8"
    before, (stable,) = run_sql(home, kept), run_sql(home, "SELECT stable FROM sessions WHERE name = 'open'")
    with Mind(home, workspace=workspace, clock=clock) as mind:
        assert mind.context("hello", "open").stable == stable
        assert rules(mind) == ["Deploy only on Mondays"]
        bike = mind.recall("bike").hits[0]
        assert (mind.strength(bike.id).ring, mind.remember(bike.text).id) == ("recent", bike.id)
        mind.sleep()
        assert rules(mind) == ["我搬到成都了", "Deploy only on Mondays", "Never push to main"]
    assert run_sql(home, kept) == before


def canonical_root(folder):
    return roots.root_of(roots.canonical(folder))
