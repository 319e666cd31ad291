from xinhu import Mind
from xinhu.persona.library import card_path


def test_rules_come_before_the_persona(mind):
    mind.remember("Never push to main", kind="rule")
    stable = mind.context("hello", "s").stable
    assert stable.index("memory_recall") < stable.index("Never push to main") < stable.index("## Persona")


def test_the_text_stays_the_same_across_restarts_and_changes_travel_in_the_note(mind, home, workspace):
    old = mind.remember("Never push to main", kind="rule")
    stable = mind.context("hello", "s").stable
    mind.remember("Write commit messages in French", kind="rule")
    mind.forget(old.id)
    with Mind(home, workspace=workspace) as restarted:
        told = restarted.context("ok", "s")
        assert told.stable == stable
        assert told.note.index("Withdrawn") < told.note.index("Never push") < told.note.index("French")
        assert restarted.context("ok", "s").note == ""
        restarted.compacted("s")
        rebuilt = restarted.context("ok", "s")
    assert "French" in rebuilt.stable
    assert "Never push" not in rebuilt.stable + rebuilt.note


def test_a_restored_rule_is_announced_again(mind):
    rule = mind.remember("Never push to main", kind="rule")
    mind.context("hello", "s")
    mind.forget(rule.id)
    mind.context("hello", "s")
    mind.restore(rule.id)
    assert "New standing rule" in mind.context("hello", "s").note


def test_a_persons_edit_of_the_card_takes_effect_as_notepad_saves_it(mind, home):
    before = mind.context("hello", "s").stable
    card_path(home, "main").write_bytes("\ufeff你是 {{user}} 的猫。\r\nBe brief.\r\n".encode())
    after = mind.context("hello", "s").stable
    assert after != before
    assert after.endswith("## Persona\n你是 {{user}} 的猫。\nBe brief.")


def test_an_unreadable_card_is_reported_and_leaves_the_session_its_text(mind, home):
    before = mind.context("hello", "s").stable
    card_path(home, "main").write_bytes("你是一只猫".encode("gbk"))
    told = mind.context("hello", "s")
    assert told.stable == before
    assert "Save it as UTF-8" in told.degraded[0]


def test_settings_change_the_wording_and_drop_the_persona_without_a_restart(mind):
    mind.engine.settings_file.save("wording", "zh")
    mind.engine.settings_file.save("persona", False)
    stable = mind.context("hello", "s").stable
    assert stable.startswith("# 记忆")
    assert "## 人格" not in stable


def test_rules_past_the_budget_are_reported_and_come_back_by_relevance(mind, clock):
    mind.remember(
        "Invoices must always be rounded half to even, never half up, in all reports " + "x" * 60, kind="rule"
    )
    for number in range(60):
        clock.advance(minutes=1)
        mind.remember(f"Module number {number} must keep its public names listed in alphabetical order", kind="rule")
    told = mind.context("How should invoices be rounded?", "s")
    assert len(told.stable) <= 4000
    assert "steady companion" in told.stable
    assert "half to even" not in told.stable
    assert "half to even" in told.note
    assert "do not fit" in told.degraded[0]
