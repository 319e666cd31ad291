"""What only PostgreSQL has: a password, a server that can stop, and several homes on one database."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest
from sqlalchemy import insert, select

from tests.postgres import PASSWORD
from tests.support import (
    START,
    Embeddings,
    eventually,
    files_holding,
    launch,
    loopback,
    repository,
    run_sql,
    said,
    tell,
    texts,
)
from tests.transfer.lives import call_on, holding, live, portrait_at_next_start
from xinhu import Mind
from xinhu.engine import Engine
from xinhu.errors import InputError, NotFoundError, ServiceError, StoreError
from xinhu.hosts import service
from xinhu.memory.removal import finish_erasing
from xinhu.operations import keeping, reflecting, setup
from xinhu.operations.dashboard import brain, pictures, turns
from xinhu.operations.dashboard.household import locate, options
from xinhu.settings import SettingsFile
from xinhu.store import records, tables
from xinhu.store.database import SCHEMA, Database
from xinhu.transfer import exporting

pytestmark = [pytest.mark.database("postgres"), pytest.mark.usefixtures("words_only")]
SECRET = "Locker code is plum-7731"


@pytest.fixture
def url(home, monkeypatch):
    """Taken out of the environment, so that each home's own settings count."""
    url = os.environ["XINHU_DATABASE_URL"]
    monkeypatch.delenv("XINHU_DATABASE_URL")
    # Another spelling, which the fixture `home` does not take for a wish for a database of one's own.
    return url.replace("postgresql:", "postgres:")


@pytest.fixture
def open_home(tmp_path, workspace, clock):
    with ExitStack() as stack:

        def open_home(name, url, **settings):
            for key, value in (settings | {"database_url": url}).items():
                SettingsFile(tmp_path / name).save(key, value)
            return stack.enter_context(Mind(tmp_path / name, workspace=workspace, clock=clock))

        yield open_home


@pytest.fixture
def two_services(home, tmp_path, workspace):
    """For each of two homes, a function that calls its service."""

    def asker(address):
        return lambda name, **arguments: service.call(address, name, arguments | {"workspace": str(workspace)})

    try:
        with ThreadPoolExecutor() as pool:
            yield [asker(address) for address in pool.map(launch, (home, tmp_path / "second"))]
    finally:
        service.stop(tmp_path / "second")


def message(session, number):
    text = f"Parcel {session}{number} came by {('van', 'train', 'bike')[number % 3]}"
    return {"ref": str(number), "session": session, "role": "user", "text": text, "at": START.isoformat()}


def test_two_services_take_interleaved_writes_and_give_the_same_answers(two_services, home):
    def write(ask, session):
        return [id for number in range(15) for id in ask("observe", messages=[message(session, number)])["ids"]]

    with ThreadPoolExecutor() as pool:
        first, second, same_again = pool.map(write, [*two_services, two_services[1]], "aba")
    assert first == same_again and len({*first, *second}) == 30
    rule = two_services[0]("remember", text="Never ship on Fridays", kind="rule")
    two_services[1]("forget", id=first[0])
    eventually(lambda: run_sql(home, "SELECT count(*) FROM memories WHERE stage < 3 AND state = 'active'") == [0])
    for query in ("parcel by train", "parcel a0", "ship on Fridays"):
        here, there = ([hit["id"] for hit in ask("recall", query=query)["hits"]] for ask in two_services)
        assert here == there and here and first[0] not in here
    assert here[0] == rule["id"]
    # Both slept on the same memories, and each turn counted once.
    assert [ask("continuity")["ok"] for ask in two_services] == [True, True]
    assert run_sql(home, "SELECT count(*) FROM feelings WHERE source = 'human'") == [30]


def test_a_crash_of_the_server_under_load_loses_nothing_acknowledged(two_services, cluster, home):
    acknowledged, refusals, done = [], [], threading.Event()

    def write(ask, session):
        for number in range(10**6):
            if done.is_set():
                return
            try:
                acknowledged.extend(ask("observe", messages=[message(session, number)])["ids"])
            except ServiceError as error:
                refusals.append(str(error))
                done.wait(0.05)

    def await_more():
        count = len(acknowledged)
        eventually(lambda: len(acknowledged) >= count + 20)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, ask, session) for ask, session in zip(two_services * 2, "abcd", strict=True)]
        try:
            for mode in ("immediate", "fast"):
                await_more()
                cluster.stop(mode)
                cluster.start()
            await_more()
        finally:
            done.set()
    assert [writer.result() for writer in writers] == [None] * 4
    assert set(acknowledged) <= set(run_sql(home, "SELECT id FROM memories"))
    assert refusals and all("Check that the server is running" in refusal for refusal in refusals)
    for ask in two_services:
        assert set(acknowledged) <= {hit["id"] for hit in ask("recall", query="parcel", k=1000)["hits"]}
    assert files_holding(home, PASSWORD) == []


def test_a_restart_between_two_calls_is_not_noticed(mind, cluster):
    mind.remember("The oven is broken")
    cluster.stop("fast")
    cluster.start()
    assert texts(mind.recall("oven")) == ["The oven is broken"]


def test_homes_that_start_together_on_an_empty_database_migrate_it_once(cluster, tmp_path):
    url = cluster.new_database("template0")
    script = (
        "import pathlib, sys, xinhu.store.migrations, xinhu.store.postgres; from xinhu.store.database import Database\n"
        "print(flush=True); input(); Database(pathlib.Path(sys.argv[1]), sys.argv[2]).close()"
    )
    with ExitStack() as stack:
        commands = ([sys.executable, "-c", script, tmp_path / name, url] for name in "abc")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        starters = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
        assert all(starter.stdout.readline() for starter in starters)
        for starter in starters:
            starter.stdin.write(b"\n")
    assert [starter.returncode for starter in starters] == [0, 0, 0]
    assert cluster.admin("SELECT version_num FROM alembic_version", url.rpartition("/")[2]) == [(SCHEMA,)]


def test_a_mind_moves_to_postgres_and_back_by_export_and_import(url, open_home, clock, tmp_path):
    homes = [open_home("first", ""), open_home("second", url), open_home("third", "")]
    live(homes[0], clock, tmp_path / "blog", 1)
    before = portrait_at_next_start(homes[0])
    for source, target in (homes[:2], homes[1:]):
        path = Path(keeping.export(call_on(source), source.engine.home / "mind.zip").path)
        exporting.from_archive(target.engine.keeper.backups, path, None)
        assert portrait_at_next_start(target) == before
    assert not (tmp_path / "second/xinhu.db").exists()


def test_the_dashboard_is_given_the_same_on_both_databases(url, open_home, clock, tmp_path):
    local, shared = open_home("local", ""), open_home("shared", url)
    live(local, clock, tmp_path / "blog", 2)
    path = Path(keeping.backup(call_on(local)).path)
    drawn = []
    for mind in (local, shared):
        keeping.restore(call := call_on(mind), path)
        lights = pictures.lake_points(call), pictures.sea(call, all_workspaces=True)
        assert pictures.pulse(call) and brain.brain(call)
        drawn.append((re.sub(r"\d+\.\d+(e-\d+)?|datetime\(.*?\)", "", repr(lights)), turns.turns(call), locate(call)))
    assert drawn[0] == drawn[1]


def test_a_home_that_changes_its_database_has_the_new_ones_mirror_and_names_the_old_file(url, open_home):
    open_home("other", url).remember("The oven is broken")
    old = open_home("moving", "")
    for text in ("My bike is green", "My door is red"):
        old.remember(text), old.sleep()
    new = open_home("moving", url)
    assert "`xinhu stop`" in old.recall("bike").degraded[0]
    mirror = new.engine.keeper.mirror.folder
    assert files_holding(mirror, "oven") and not files_holding(mirror, "bike")
    assert reflecting.continuity(call_on(new)).ok
    assert "xinhu.db" in " ".join(new.forget(new.recall("oven").hits[0].id, erase=True).unreached)


def in_table_files(cluster, url, text):
    cluster.admin("CHECKPOINT")
    ((oid,),) = cluster.admin(f"SELECT oid FROM pg_database WHERE datname = '{url.rpartition('/')[2]}'")
    return files_holding(cluster.folder / f"data/base/{oid}", text)


def test_an_erase_reaches_the_table_files_the_statistics_and_another_homes_copies(url, open_home, cluster):
    here, there = open_home("here", url), open_home("there", url)
    rule = here.remember(SECRET, "rule", title="plum-7731")
    tell(here, "The gym opens at six", "And closes at ten")
    here.stable("today"), there.sleep()
    cluster.admin("ANALYZE", url.rpartition("/")[2])
    assert in_table_files(cluster, url, "plum-7731") and len(holding(there.engine.home, "plum-7731")) > 1
    erased = here.forget(rule.id, erase=True)
    assert not erased.pending and in_table_files(cluster, url, "plum-7731") == []
    assert "write-ahead log" in " ".join(erased.unreached)
    Engine(there.engine.home).close()
    assert holding(there.engine.home, "plum-7731") == []


def test_an_idle_service_follows_another_homes_erase_unasked(url, open_home, monkeypatch):
    monkeypatch.setattr("xinhu.engine._SHARED_POLL_SECONDS", 0.1)
    here, there = open_home("here", url), open_home("there", url)
    memory = here.remember(SECRET)
    there.sleep()
    with closing(Engine(there.engine.home, background=True)) as idle:
        eventually(lambda: not idle.busy)
        here.forget(memory.id, erase=True)
        eventually((idle.home / "last-erase").exists)
    assert holding(idle.home, "plum-7731") == []


def test_an_erase_behind_an_old_snapshot_says_pending_and_is_finished_later(url, open_home, cluster):
    mind = open_home("here", url)
    memory = mind.remember(SECRET)
    with psycopg.connect(url, autocommit=True) as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert mind.forget(memory.id, erase=True).pending
    assert finish_erasing(mind.engine.database)
    assert in_table_files(cluster, url, "plum-7731") == []


def test_a_restore_in_one_home_is_followed_by_the_other(url, open_home):
    here, there = open_home("here", url), open_home("there", url)
    here.remember("My bike is green")
    path = Path(keeping.backup(call_on(here)).path)
    there.remember("My other bike is red"), there.sleep()
    keeping.restore(call_on(here), path)
    there.remember("A third bike is blue")
    assert sorted(texts(there.recall("bike"))) == ["A third bike is blue", "My bike is green"]
    assert reflecting.continuity(call_on(there)).ok


def test_homes_with_two_models_do_not_replace_each_others_vectors(url, open_home, monkeypatch):
    monkeypatch.delenv("XINHU_ENCODER__MODEL")
    with loopback(endpoint := Embeddings()) as address:
        here, there = (open_home(model, url, encoder={"model": model, "url": address}) for model in ("a-16", "b-32"))
        here.remember("The oven is broken")
        there.remember("The kettle is new"), there.sleep()
        assert "same `encoder` settings" in there.recall("oven").degraded[0]
        assert here.recall("kettle").degraded == []
        assert endpoint.seen.count("The oven is broken") == 1
        setup.model_fetch(call_on(there))
        there.remember("The lamp is old")
        assert there.recall("oven").degraded == [] and here.recall("oven").degraded


def test_a_clone_on_another_machine_joins_the_workspace_and_takes_nothing_from_it(url, open_home, tmp_path):
    here, there, folders = open_home("here", url), open_home("there", url), [tmp_path / "mine", tmp_path / "yours"]
    Mind(here.engine, workspace=repository(folders[0])).remember("The port is 8123")
    folders[0].rename(folders[1])
    assert texts(Mind(there.engine, workspace=folders[1]).recall("port")) == ["The port is 8123"]
    assert texts(Mind(here.engine, workspace=folders[0]).recall("port")) == ["The port is 8123"]


def test_odd_text_and_large_numbers_are_stored_and_can_be_looked_for(mind, home):
    run_sql(home, "SELECT setval('feelings_key_seq', 5000000000)")
    odd = "nul\x00 half\ud800 100%_ \\u0000"
    memory = mind.remember(f"Oven {odd}", title=odd)
    mind.observe([said(odd, speaker=odd)])
    with mind.engine.database.write() as connection:
        records.retouch(connection, {1: {"details": {"title": odd}, "uses": 2**40}})
        connection.execute(insert(tables.marks), [{"name": name, "value": odd} for name in ("~a", "~-b", "~B")])
        names = select(tables.marks.c.name).where(tables.marks.c.name > "~").order_by(tables.marks.c.name)
        assert connection.scalars(names).all() == ["~-b", "~B", "~a"]
    assert mind.show(memory.id).details.title == "nul\ufffd half\ufffd 100%_ \\u0000"
    assert mind.recall(f"oven {odd}").hits[0].id == memory.id
    with pytest.raises(NotFoundError):
        mind.show("no\x00such\ud800")
    assert mind.show(odd).uses == 2**40
    assert run_sql(home, "SELECT min(key) FROM feelings") == [5000000001]


def test_the_password_is_in_no_output_backup_or_export_and_no_page_can_set_it(url, home, xinhu):
    shown = [xinhu("config", "database_url", url)]
    with (home / "config.toml").open("a", encoding="utf-8") as file:
        file.write(f'user_name = "Ann"\n# Was: postgresql:///old?user=ann&password={PASSWORD}\n')
    shown.append(xinhu("doctor", "--json"))
    assert all("xinhu:***@127.0.0.1" in each.stdout and PASSWORD not in each.stdout + each.stderr for each in shown)
    assert json.loads(shown[1].stdout)["ok"]
    with Mind(home) as mind:
        mind.remember("The oven is broken")
        assert PASSWORD not in repr(mind.engine.settings_file.current)
        with pytest.raises(InputError):
            options(call_on(mind), "database_url", url)
        keeping.export(call_on(mind), home / "exports/mind.zip")
        with ZipFile(keeping.backup(call_on(mind)).path) as backup:
            settings = backup.read("files/config.toml").decode()
    assert "Ann" in settings and "database_url" not in settings
    assert holding(home, PASSWORD) == ["config.toml"]


def test_the_demo_stays_out_of_the_database_that_the_environment_names(home, xinhu):
    assert json.loads(xinhu("demo", "--json").stdout)["turns"]
    assert run_sql(home, "SELECT count(*) FROM memories") == [0]


@pytest.mark.parametrize(
    "bad", ["mysql://a:{}@127.0.0.1/x", "postgresql://a:p@{}@127.0.0.1/x", "postgresql://a:{}/x", "password={}"]
)
def test_a_url_that_would_be_misread_is_refused_without_repeating_it(url, home, bad):
    with pytest.raises(InputError, match="write postgresql://USER") as caught:
        SettingsFile(home).save("database_url", bad.format(PASSWORD))
    assert PASSWORD not in f"{caught.value} {caught.value.__cause__}"


def test_a_database_that_cannot_be_used_is_refused_with_its_cause(url, home, cluster):
    latin = cluster.new_database("template0", "CREATE DATABASE {} TEMPLATE {} OWNER xinhu ENCODING 'LATIN1'")
    foreign = cluster.new_database("template0", "CREATE DATABASE {} TEMPLATE {}")
    with socket.create_server(("127.0.0.1", 0)) as silent, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for bad, cause in (
            (url.replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
            (cluster.url("missing"), "does not exist"),
            (latin, "is in LATIN1"),
            (foreign, "needs to own the database"),
            (f"{url}?sslmode=perhaps", "invalid sslmode"),
            (url.replace(str(cluster.port), str(closed.getsockname()[1])), "server is running"),
            (url.replace(str(cluster.port), str(silent.getsockname()[1])), "timeout"),
        ):
            with pytest.raises(StoreError, match=cause) as caught:
                Database(home, bad)
            assert PASSWORD not in f"{caught.value} {caught.value.__cause__}"


def test_without_psycopg_it_says_what_to_install(home):
    script = "import sys; sys.modules['psycopg'] = None; import xinhu; xinhu.Mind()"
    assert (
        b'pip install "psycopg[binary]"' in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr
    )
