from pathlib import Path

import pytest

from tests.support import files_holding, said, tell, texts
from xinhu import Mind

KEY = "sk-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL"
SHA = "3f786850e387550fdab836ed7e6dc881de23001b"


def test_case_10_a_key_reaches_no_file_and_the_sha_beside_it_stays(mind, home):
    mind.observe([said(f"密钥是{KEY} 提交是{SHA}"), said(f"cat .env → ok: {'x' * 175} {KEY} {'y' * 500}", "tool")])
    mind.remember(f"The key is {KEY} <private>and I sing in the shower</private>")
    assert files_holding(home, KEY[:9]) == files_holding(home, "shower") == []
    assert SHA in texts(mind.recall(SHA))[0]


def test_off_the_record_drops_the_whole_turn_even_when_it_arrives_in_pieces(mind, home):
    turn = [said("别记这个：我在准备跳槽"), said("跳槽是件大事", "assistant"), said("search(跳槽) → ok", "tool")]
    for message in turn:
        assert mind.observe([message]) == []
    assert len(mind.observe([said("继续写登录页面"), said("登录页面写好了", "assistant")])) == 2
    assert mind.observe(turn[1:]) == []
    assert files_holding(home, "跳槽") == []


def test_a_paused_session_stores_and_is_told_nothing_and_a_later_import_adds_nothing(mind, home):
    mind.remember("My bike is green")
    mind.locator.choose_for_session("s", paused=True)
    private = said("I dyed my hair purple", session="s")
    mind.observe([private])
    assert mind.context("What colour is my bike?", "s").note == ""
    mind.locator.choose_for_session("s", paused=False)
    assert mind.observe([private]) == []
    assert files_holding(home, "purple") == []


@pytest.mark.database("sqlite")
def test_case_14_the_store_grows_by_outcomes_not_outputs(mind, home):
    output = "compiling one more unit of the project\n" * 2600
    for turn in range(200):
        mind.store([said(f"make(step {turn}) → ok: {output}[exit code: 2]", "tool", "s")])
    told = mind.context("Why did make stop compiling?", "later")
    mind.engine.database.scrub()
    assert len(told.note) <= 900
    assert (home / "xinhu.db").stat().st_size < 600_000
    assert texts(mind.recall("make step 17"))[0].endswith("[exit code: 2]")


def test_a_secret_is_cut_again_wherever_the_session_repeats_it(mind, home):
    mind.observe(
        [said("My password is `Xk29fjq77z`. Use Xk29fjq77z to log in. <private>zebraP</private>", session="s")]
    )
    mind.observe([said("I'll use Xk29fjq77z to connect, and zebraP it is.", "assistant", "s")])
    assert files_holding(home, "Xk29fjq77z") == files_holding(home, "zebraP") == []
    assert "I'll use [secret] to connect, and [secret] it is." in texts(mind.recall("connect"))


def test_speaking_of_the_private_tag_hides_nothing(mind):
    mind.observe([said("How do I implement <private> tags? The deadline is close.")])
    assert "deadline" in texts(mind.recall("deadline"))[0]


def test_a_log_read_once_is_not_copied_into_another_mind(mind, workspace):
    log = [said("The oven is broken")]
    mind.observe(log)
    other = Mind(mind.engine, "other", workspace)
    assert not other.store(log, once=True)[0].new
    assert other.recall("oven").hits == []


def test_a_reply_does_not_give_away_what_was_private_or_read_in_an_excluded_folder(mind, home):
    mind.engine.settings_file.save("exclude", ["~/diary"])
    read = f"read(file_path={Path.home() / 'diary' / 'a.txt'}) → ok: Marigold"
    kept = tell(
        mind,
        "<private>Kestrel is my therapist</private> book a slot",
        ("assistant", "Booked with Kestrel."),
        "What did I write?",
        ("tool", "ls(path=~/diary-app) → ok: ~/diary"),
        ("tool", read),
        ("assistant", "You wrote about Marigold."),
    )
    assert [mind.show(id).role for id in kept] == ["user", "assistant", "user", "tool"]
    assert files_holding(home, "Kestrel") == files_holding(home, "Marigold") == []


@pytest.mark.parametrize("together", [True, False])
def test_the_answer_to_a_request_for_a_password_is_cut_and_so_is_its_echo(words_only, home, workspace, together):
    turns = [
        *(said("Which branch?", "assistant"), said("release2297x")),
        *(said("What is the database password?", "assistant"), said("ls() → ok", "tool"), said("Brioche2299!x")),
        said("Connecting with Brioche2299!x now", "assistant"),
    ]
    with Mind(home, workspace=workspace) as mind:
        for batch in [turns] if together else [[turn] for turn in turns]:
            mind.observe(batch)
        assert files_holding(home, "rioche") == []
        assert "release2297x" in texts(mind.recall("release2297x"))
