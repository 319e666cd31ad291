"""kill -9 at random points of six kinds of work, and many writers at once. It forks, so it needs Linux or macOS.

python -m benchmarks.faults kills [--count 200] [--messages 60] [--seed 1]
python -m benchmarks.faults soak [--seconds 600] [--seed 1]
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import statistics
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from xinhu import Message, Mind
from xinhu.operations import Call, doctor, importing, keeping, reflecting

RELEASED = Path(__file__).parents[1] / "tests/store/released/0001.sql"
WRITERS, READERS = 8, 2
# Each process of the soak works for this long at the start of every second, so that all of them collide.
BURST_CPU_SECONDS = 0.05
START = datetime(2026, 3, 1, 9, tzinfo=UTC)
FORK = multiprocessing.get_context("fork")


def sentence(mark):
    """No two say much the same, so none supersedes another."""
    chance = random.Random(mark)
    words = ("".join(chance.choices("bdgkmprtaiou", k=6)) for _ in range(3))
    return f"Parcel {mark} {' '.join(words)} {''.join(chr(0x4E00 + chance.randrange(2000)) for _ in range(4))}"


def said(name, number, session, at):
    return Message(ref=str(number), session=session, role="user", text=sentence(f"{name}x{number}"), at=at)


def log(name, count):
    return [said(name, n, f"{name}{n // 20}", START + timedelta(n // 20, minutes=n)) for n in range(count)]


@contextmanager
def opened(home):
    with Mind(home, workspace=home.parent) as mind:
        yield Call(lambda: mind.engine, workspace=str(home.parent))


def query(home, sql):
    with closing(sqlite3.connect(home / "xinhu.db")) as connection:
        return connection.execute(sql).fetchall()


def held(home):
    """The state and text of each memory that someone wrote. Sleep may make its own again."""
    rows = query(home, "SELECT id, state, text FROM memories WHERE kind IN ('message', 'fact', 'rule')")
    return {id: (state, text) for id, state, text in rows}


def require_whole(home):
    with opened(home) as call:
        assert not (failed := [check for check in doctor.doctor(call).checks if not check.ok]), failed
        written = call.mind.remember("The oven works again")
        assert call.mind.recall("oven works again").hits[0].id == written.id
    assert query(home, "PRAGMA integrity_check") == [("ok",)]
    assert query(home, "PRAGMA foreign_key_check") == []


def contents(backup):
    """What a new home holds once this backup is restored into it."""
    shutil.rmtree(home := backup.parents[2] / "spare", ignore_errors=True)
    with opened(home) as call:
        keeping.restore(call, backup)
    return held(home)


class Work:
    """`prepare` makes a home, `run` is killed in a copy of it, and `check` looks at what is left."""

    def __init__(self, messages):
        self.size = messages

    def prepare(self, home):
        with opened(home) as call:
            call.mind.observe(log("old", self.size))
            call.mind.remember("Deploy only on Mondays", kind="rule")

    def check(self, home, before, acknowledged):
        assert before.items() <= held(home).items()


class Write(Work):
    def prepare(self, home):
        super().prepare(home)
        with opened(home) as call:
            keeping.backup(call)

    def run(self, home, acknowledge):
        """Before a forget or an erase it names both states that the memory may be found in."""
        with opened(home) as call:
            for n, message in enumerate(log("new", 6)):
                id = call.mind.remember(message.text).id if n % 2 else call.mind.observe([message])[0]
                acknowledge((id, message.text, ["active"]))
                if state := {3: "forgotten", 5: "erased"}.get(n % 6):
                    acknowledge((id, message.text, ["active", state]))
                    call.mind.forget(id, erase=state == "erased")
                    acknowledge((id, message.text, [state]))

    def check(self, home, before, acknowledged):
        super().check(home, before, acknowledged)
        now, files = held(home), [path.read_bytes() for path in home.rglob("*") if path.is_file()]
        for id, (text, states) in {id: rest for id, *rest in acknowledged}.items():
            assert now[id] in [(state, "" if state == "erased" else text) for state in states], (id, now[id])
            assert now[id][0] != "erased" or not any(text.encode() in file for file in files), text


class Import(Work):
    def prepare(self, home):
        super().prepare(home)
        self.messages = log("imported", 5 * self.size)
        names = "ref", "session", "role", "text"
        lines = ({name: getattr(each, name) for name in names} | {"at": each.at.isoformat()} for each in self.messages)
        (home.parent / "log.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")

    def run(self, home, acknowledge):
        with opened(home) as call:
            importing.import_(call, home.parent / "log.jsonl")

    def check(self, home, before, acknowledged):
        super().check(home, before, acknowledged)
        self.run(home, None)
        imported = query(home, "SELECT text FROM memories WHERE kind = 'message' AND session LIKE 'imported%'")
        assert sorted(imported) == sorted((message.text,) for message in self.messages)


class Sleep(Work):
    def run(self, home, acknowledge):
        with opened(home) as call:
            call.mind.sleep()

    def check(self, home, before, acknowledged):
        with opened(home) as call:
            call.mind.sleep()
            chain = reflecting.continuity(call, limit=100)
        super().check(home, before, acknowledged)
        assert chain.ok, chain.text
        assert sum(receipt.counts.get("replayed", 0) for receipt in chain.receipts) == len(before)
        diaries = query(home, "SELECT id FROM memories WHERE kind = 'diary' AND state = 'active'")
        assert len(diaries) == len({message.at.date() for message in log("old", self.size)})


class Migration(Work):
    def prepare(self, home):
        home.mkdir(mode=0o700)
        (home / "xinhu.db").touch(mode=0o600)
        with closing(sqlite3.connect(home / "xinhu.db")) as connection:
            connection.executescript(RELEASED.read_text(encoding="utf-8"))

    def run(self, home, acknowledge):
        Mind(home, workspace=home.parent).close()


class Backup(Work):
    def run(self, home, acknowledge):
        with opened(home) as call:
            for name in ("first", "second"):
                acknowledge(keeping.backup(call, name=name).path)

    def check(self, home, before, acknowledged):
        super().check(home, before, acknowledged)
        for backup in {*map(Path, acknowledged), *home.glob("backups/*.zip")}:
            assert contents(backup) == before


class Restore(Work):
    def prepare(self, home):
        super().prepare(home)
        with opened(home) as call:
            keeping.backup(call, home.parent / "earlier.zip")
        self.earlier = held(home)
        with opened(home) as call:
            call.mind.observe(log("later", self.size // 3))
            call.mind.sleep()

    def run(self, home, acknowledge):
        with opened(home) as call:
            acknowledge(keeping.restore(call, home.parent / "earlier.zip").kept)

    def check(self, home, before, acknowledged):
        if acknowledged or held(home) != before:
            assert held(home) == self.earlier
            assert [contents(kept) for kept in home.glob("backups/*before-restore.zip")] == [before]


def run_for(work, home, seconds):
    """What was acknowledged, and the time that the work took if it ended before the kill."""
    receiver, sender = FORK.Pipe(duplex=False)
    child, started, acknowledged = FORK.Process(target=work.run, args=(home, sender.send)), time.monotonic(), []
    child.start()
    sender.close()
    child.join(seconds)
    child.kill()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    with receiver, suppress(EOFError):
        while True:
            acknowledged.append(receiver.recv())
    return acknowledged, None if child.exitcode else time.monotonic() - started


def kill_repeatedly(work, folder, count, chance):
    template, home = folder / "template", folder / "home"
    work.prepare(home)
    before = held(home)
    home.rename(template)
    # Once here, so that the children spend their time on the work and not on loading word lists.
    started = time.monotonic()
    work.run(shutil.copytree(template, home), lambda _acknowledged: None)
    whole = time.monotonic() - started
    while count:
        shutil.rmtree(home)
        acknowledged, took = run_for(work, shutil.copytree(template, home), chance.uniform(0, whole))
        Mind(home, workspace=folder).close()
        work.check(home, before, acknowledged)
        require_whole(home)
        whole, count = took or whole, count - (took is None)


def kills(folder, count, messages, seed):
    kinds = Counter(itertools.islice(itertools.cycle([Write, Import, Sleep, Migration, Backup, Restore]), count))
    for kind, share in kinds.items():
        (own := folder / kind.__name__).mkdir()
        kill_repeatedly(kind(messages), own, share, random.Random(f"{seed}{kind.__name__}"))
        print(f"{kind.__name__.lower()}: {share} kills, nothing lost, the home whole", flush=True)


def paced(until):
    """Count on, for a burst at the start of each second."""
    numbers = itertools.count()
    while time.time() < until:
        time.sleep(-time.time() % 1)
        spent = time.process_time() + BURST_CPU_SECONDS
        while time.process_time() < spent:
            yield next(numbers)


def keep_writing(home, name, until):
    written, waits = {}, []
    with opened(home) as call:
        for n in paced(until):
            message, started = said(name, n, name, datetime.now(UTC)), time.monotonic()
            id = call.mind.observe([message])[0] if n % 4 else call.mind.remember(message.text).id
            written[id] = message.text
            waits.append(time.monotonic() - started)
    return written, waits


def keep_reading(home, name, until):
    """Whatever is in the database must be found at once. Now and then it backs up as well."""
    chance, reads = random.Random(name), 0
    with opened(home) as call:
        for reads in paced(until):
            newest = query(home, "SELECT id, text FROM memories WHERE kind = 'message' ORDER BY key DESC LIMIT 20")
            id, text = chance.choice(newest)
            assert id in [hit.id for hit in call.mind.recall(text.split()[1]).hits], text
            call.mind.context(text, name)
            if reads % 200 == 2:
                keeping.backup(call)
    return reads + 1


def soak(folder, seconds, messages, seed):
    Work(messages).prepare(home := folder / "home")
    until = time.time() + seconds
    with FORK.Pool(WRITERS + READERS) as pool:
        writers = [pool.apply_async(keep_writing, (home, f"w{n}", until)) for n in range(WRITERS)]
        readers = [pool.apply_async(keep_reading, (home, f"r{seed}-{n}", until)) for n in range(READERS)]
        results, reads = [writer.get() for writer in writers], sum(reader.get() for reader in readers)
    written = {id: ("active", text) for texts, _ in results for id, text in texts.items()}
    waits = [wait for _, each in results for wait in each]
    assert len(written) == len(waits)
    assert written.items() <= held(home).items()
    require_whole(home)
    print(f"{WRITERS} writers, {READERS} readers, {seconds} s: {len(waits):,} writes, {reads:,} reads, nothing lost")
    median, p99 = (statistics.quantiles(waits, n=100, method="inclusive")[each] for each in (49, 98))
    print(f"a write: median {median * 1000:.0f} ms, p99 {p99 * 1000:.0f} ms, worst {max(waits) * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trial", choices=["kills", "soak"])
    for name, default in {"count": 200, "seconds": 600, "messages": 60, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        # `doctor` looks at the hosts' folders too.
        unused = dict.fromkeys(["XINHU_HOME", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"], str(folder / "unused"))
        os.environ.update(unused, XINHU_ENCODER__MODEL="none")
        if arguments.trial == "kills":
            kills(folder, arguments.count, arguments.messages, arguments.seed)
        else:
            soak(folder, arguments.seconds, arguments.messages, arguments.seed)


if __name__ == "__main__":
    main()
