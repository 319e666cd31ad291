"""Moods and cards in real DSH."""

import json
from itertools import cycle, islice, pairwise

from tests.hosts.dsh.harness import needs_dsh, run_xinhu
from tests.persona.cards import write_all

pytestmark = needs_dsh

MOODS = [
    *["That's wrong again, you broke the build"] * 3,
    *["Perfect, thank you so much!"] * 3,
    "I feel so lonely and hopeless lately, I cried all night",
    *["Fix the parser"] * 3,
]


def test_over_50_turns_with_moods_changing_the_request_prefix_never_changes(host):
    with host.start() as dsh:
        turns = [dsh.say("s", message) for message in islice(cycle(MOODS), 50)]
    assert sum("Tone for now" in turn.note for turn in turns) >= 5
    assert len({line["emotion"] for line in json.loads(run_xinhu("feelings", "--json"))["lines"]}) >= 3
    for before, after in pairwise(turn.requests[0] for turn in turns):
        assert (after.system, after.body["tools"]) == (before.system, before.body["tools"])
        assert after.body["messages"][: len(before.body["messages"])] == before.body["messages"]


def test_each_kind_of_card_runs_with_no_macro_left(quick_host, tmp_path):
    with quick_host.start() as dsh:
        for name, (file, words) in write_all(tmp_path).items():
            run_xinhu("card", "import", file)
            run_xinhu("card", "activate", name)
            request = dsh.say(f"with {file.name}", "说说那座灯塔").requests[0]
            assert words in request.system
            assert "{{" not in request.system
            assert ("小灯的灯塔建于" in request.text) == (name == "林小灯")
