"""Each mechanism of association, seen through the public API."""

from tests.support import tell, texts


def weight(mind, source, target):
    return next((link.weight for link in mind.associations(source) if link.concept == target), 0)


def test_a_leads_to_b_more_strongly_than_b_to_a(mind, clock):
    for _ in range(3):
        clock.advance(days=1)
        tell(mind, "thunder over the harbour", "the ferry is late")
        tell(mind, *(f"chore number {number}" for number in range(8)))
    assert weight(mind, "thunder", "ferry") > 2 * weight(mind, "ferry", "thunder") > 0


def test_a_concept_that_is_everywhere_gains_no_link_by_that(mind):
    tell(mind, "thunder over the harbour, said Ingeborg")
    for number in range(6):
        tell(mind, f"Ingeborg did chore number {number}")
    assert weight(mind, "thunder", "harbour") > weight(mind, "thunder", "Ingeborg") == 0


def test_what_is_forgotten_is_in_no_link(mind):
    tell(mind, *(f"第 {number} 件家务" for number in range(8)))
    _, ferry = tell(mind, "雷雨把港口封了", "渡轮晚点了")
    assert weight(mind, "雷雨", "渡轮")
    mind.forget(ferry)
    assert not weight(mind, "雷雨", "渡轮")


def test_a_partial_cue_completes(mind):
    for text in (
        "Zorblat is our sourdough starter, which we feed with rye flour for baking bread",
        "The loaf needs a long proof before it goes in the oven",
        "The car needs new brake pads",
        "Taxes are due in April",
        "The printer is out of toner",
    ):
        tell(mind, text)
    _, completed, *others = mind.recall("Zorblat").hits
    assert completed.text.startswith("The loaf")
    assert completed.why["first hits"] > max(hit.why["first hits"] for hit in others)


def test_at_max_activation_spreads_and_a_link_of_two_hops_is_found(mind):
    chain = ["The harbour project is led by Ingeborg", "Ingeborg works for Fjellbygg", "Fjellbygg is run from Tromsø"]
    for text in (*chain, *(f"Project meeting number {number} was led by someone" for number in range(12))):
        tell(mind, text)
    question = "Who leads the harbour project, and where is that run from?"
    assert texts(mind.recall(question, k=3)) != chain
    mind.engine.settings_file.save("quality", "max")
    found = mind.recall("Who leads the harbour project?", k=3)
    assert texts(found) == chain
    assert "linked" in found.hits[2].why


def test_of_two_equal_memories_the_more_used_wins(mind, clock):
    first, second = (mind.remember(f"A spare key is in the {place}") for place in ("shed", "barn"))
    for used, other in ((first, second), (second, first)):
        for _ in range(mind.show(other.id).uses * 4 + 3):
            clock.advance(days=2)
            mind.revise(used.id, "confirm")
        assert mind.recall("spare key").hits[0].id == used.id
