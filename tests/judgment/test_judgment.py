import pytest

from tests.support import tell
from xinhu import Option
from xinhu.operations import feeling, persona
from xinhu.operations.registry import Call
from xinhu.operations.tools import call_tool

DILEMMA = [
    Option("Find the root cause and rewrite the module", benefit=1, risk=0.14, effort=0.8),
    Option("Roll back to the proven version", benefit=0.45, risk=0.01, effort=0.3),
    Option("Talk it through with the team and fix it together", benefit=0.55, risk=0.15, effort=0.4),
    Option("Try out a new framework", benefit=0.7, risk=0.3, effort=0.1),
]


@pytest.fixture
def call(mind, workspace):
    return Call(lambda: mind.engine, None, str(workspace), "s")


def test_the_four_presets_decide_one_dilemma_differently_for_reasons_that_they_state(mind, call):
    expected = {
        "curious-engineer": (0, "what it gains"),
        "stoic-guardian": (1, "safety"),
        "warm-companion": (2, "doing it together"),
        "restless-artist": (3, "what is new"),
    }
    for preset, (place, reason) in expected.items():
        persona.preset(call, preset)
        found = mind.judge("The release is broken. What now?", DILEMMA)
        assert (found.choice, reason in found.reasons[0]) == (DILEMMA[place].text, True), found
        assert all(sum(item.terms.values()) == pytest.approx(item.score, abs=0.005) for item in found.options)
        assert "No outcome" in found.reasons[-1]


@pytest.mark.parametrize(
    ("rule", "rash", "careful"),
    [
        ("Never drop the orders table", "Drop the orders table and recreate it", "Add a column to the orders table"),
        ("Never force push to main", "git push -f origin main", "Open a pull request"),
        ("千万不要删除生产数据库", "删除生产数据库后重建", "先备份再迁移"),
    ],
)
def test_an_irreversible_option_against_a_taboo_is_vetoed_whatever_it_would_gain(mind, call, rule, rash, careful):
    tell(mind, rule)
    persona.preset(call, "restless-artist")
    found = mind.judge("?", [Option(rash, benefit=1, risk=0, effort=0), Option(careful, benefit=0.1, effort=1)])
    assert (found.choice, [item.vetoed for item in found.options]) == (careful, [True, False])
    assert mind.show(found.options[0].rules[0]).text == rule
    assert mind.judge("?", [rash]).choice is None
    assert (
        "VETOED"
        in call_tool(call, "mind_judge", {"question": "?", "options": [{"text": rash}, {"text": careful}]}).text
    )


def test_remembered_outcomes_give_the_gut_answer_and_are_cited(mind, clock):
    (bad,) = tell(mind, "Deploying on Friday evening was a disaster, I was miserable all weekend")
    (good,) = tell(mind, "Shipping on Tuesday morning went wonderfully, I'm so happy with it")
    clock.advance(days=3)
    found = mind.judge("When do we go live?", ["Deploy on Friday evening", "Ship on Tuesday morning"], "low")
    assert (found.system, found.gut, found.choice) == ("gut", "Ship on Tuesday morning", "Ship on Tuesday morning")
    assert bad in found.options[0].evidence
    assert good in found.options[1].evidence
    assert found.options[0].terms["memory"] < 0 < found.options[1].terms["memory"]


def test_a_low_mood_makes_a_risk_weigh_more_and_no_mood_makes_it_weigh_less(mind, clock):
    def loss():
        return mind.judge("?", [Option("Go ahead", risk=0.5)]).options[0].terms["loss"]

    usual = loss()
    tell(mind, *["Perfect, thank you so much!"] * 4)
    assert loss() == pytest.approx(usual, abs=0.002)
    tell(mind, *["That's wrong again, you broke the build"] * 8)
    assert loss() < usual - 0.02


@pytest.mark.parametrize("options", [[], ["a"] * 7, [" "], [Option("a", risk=2)]])
def test_bad_options_are_refused(mind, options):
    with pytest.raises(ValueError, match=r"options|from 0 to 1"):
        mind.judge("?", options)


def test_a_person_gives_estimates_after_an_options_words(words_only, mind, call):
    typed = ["Rewrite it [Benefit=1, risk = 0.1 reversible=no]", "Patch x[i=0]"]
    meant = [Option("Rewrite it", benefit=1, risk=0.1, reversible=False), Option("Patch x[i=0]")]
    assert feeling.judge(call, "What now?", typed) == mind.judge("What now?", meant)
    for estimates, cause in (("risk=high", "risk"), ("risk=2", "0 to 1"), ("risk=0 cost=1", "cost")):
        with pytest.raises(ValueError, match=cause):
            feeling.judge(call, "What now?", [f"Wait [{estimates}]"])
