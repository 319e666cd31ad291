from tests.support import run_sql, said
from xinhu import Mind
from xinhu.store.records import Stage


def test_a_writer_digests_its_own_words_and_leaves_those_of_another(home, words_only, workspace):
    with Mind(home, workspace=workspace) as mind:
        mine, theirs = mind.store([said("Never push to main"), said("The oven is broken", session="another")])
        mind.engine.after_write(mine.view, [mine.id])
    assert run_sql(home, "SELECT text FROM memories WHERE kind = 'rule'") == ["Never push to main"]
    assert run_sql(home, f"SELECT id FROM memories WHERE stage = {Stage.STORED:d}") == [theirs.id]
