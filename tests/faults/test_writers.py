from dataclasses import replace

from tests.support import run_sql, said, tell
from xinhu import Mind
from xinhu.memory.sleep import night
from xinhu.store.records import Stage


def test_a_writer_digests_its_own_words_and_leaves_those_of_another(home, words_only, workspace):
    with Mind(home, workspace=workspace) as mind:
        mine, theirs = mind.store([said("Never push to main"), said("The oven is broken", session="another")])
        mind.engine.after_write(mine.view, [mine.id])
    assert run_sql(home, "SELECT text FROM memories WHERE kind = 'rule'") == ["Never push to main"]
    assert run_sql(home, f"SELECT id FROM memories WHERE stage = {Stage.STORED:d}") == [theirs.id]


def test_a_sleep_ends_although_another_keeps_writing(home, words_only, workspace, clock):
    with Mind(home, workspace=workspace) as mind, Mind(home, workspace=workspace) as other:
        tell(mind, "The oven is broken")
        later = (f"Parcel {number} has come" for number in range(20))

        def write_between_steps():
            return not tell(other, next(later))

        bench = replace(mind.engine.bench(mind.place().view), stopping=write_between_steps)
        assert night.sleep(bench, clock(), with_jobs=False).counts["replayed"] == 1
