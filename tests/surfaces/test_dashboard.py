"""The dashboard in a real browser, against a real service."""

import json
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser import browser  # noqa: F401
from tests.companion.stand_ins import picture
from tests.support import files_holding, launch, rules, said, tell
from xinhu import Mind
from xinhu.engine import Engine
from xinhu.hosts import service
from xinhu.memory import truth
from xinhu.memory.writing import Draft, write_for_model
from xinhu.operations.dashboard import demo_life
from xinhu.store import records

VIEWS = "lake", "sea", "memories", "turns", "review", "journal", "brain", "persona", "companion", "settings"
MARKUP = "<img src=x onerror=alert(1)></textarea>\"'><script>alert(2)</script>{{7*7}}"
expect.set_options(timeout=20_000)


class Visit:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.drawer, self.toast = page.locator("#drawer"), page.locator("#toast")

    def call(self, name, **arguments):
        return service.call(self.address, name, arguments)

    def go(self, view):
        self.page.locator(f"nav a[href='#{view}']").click()
        expect(self.page.locator(f"body[data-ready] nav a[href='#{view}'][aria-current]")).to_be_attached()
        return self.page.locator("main")

    def press(self, label, within=None):
        (within or self.page).get_by_role("button", name=label, exact=True).first.click()

    def open(self, text):
        self.go("memories").locator(".memory", has_text=text).first.click()
        expect(self.drawer.locator("blockquote")).to_contain_text(text)


@pytest.fixture
def visit(browser, home):  # noqa: F811
    """Opens the dashboard. A console error, an alert, or a request to anywhere else fails the test."""
    faults, contexts = [], []

    def open_page(query="", *, home=home, refusals=0, **options):
        address = launch(home)
        base = f"http://127.0.0.1:{address.port}/"
        contexts.append(browser.new_context(locale="en-GB", **{"reduced_motion": "reduce"} | options))
        page, allowed = contexts[-1].new_page(), [refusals]

        def logged(message):
            allowed[0] -= message.type == "error"
            if message.type == "error" and (allowed[0] < 0 or "Failed to load resource" not in message.text):
                faults.append(message.text)

        page.on("console", logged)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(base) or faults.append(request.url))
        page.goto(f"{base}?{query}#ticket={service.call(address, 'ticket', {})['ticket']}")
        page.wait_for_selector("body[data-ready]")
        return Visit(page, address)

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def mind(home, workspace, words_only):
    with Mind(home, workspace=workspace) as mind:
        yield mind


@pytest.fixture(scope="module")
def lived(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("lived")
    with closing(Engine(folder / "home")) as engine:
        demo_life.live(engine, folder, lambda *_: None)
    yield folder / "home"
    service.stop(folder / "home")


def test_the_demo_fills_every_view_in_both_languages_and_each_fits_a_narrow_panel(visit, lived):
    full = {"lake": "canvas[data-points]", "sea": "canvas[data-points]", "brain": ".plot rect", "settings": ".option"}
    full |= {"companion": ".weight", "journal": ".plot rect"}
    for query, heading, width in (("lang=en&theme=light", "Lake", 1300), ("lang=zh&theme=dark", "湖", 400)):
        here = visit(query, home=lived, viewport={"width": width, "height": 800})
        expect(here.page.locator("h1")).to_have_text(heading)
        for view in VIEWS:
            main = here.go(view)
            expect(main.locator(full.get(view, ".memory")).first).to_be_attached()
            expect(main.locator(".begin")).to_be_hidden()
            assert main.evaluate(
                "main => main.scrollWidth <= main.clientWidth && document.body.scrollWidth <= innerWidth"
            )
    here = visit(home=lived, reduced_motion="no-preference")
    expect(here.go("sea").locator(".replay")).to_contain_text("Replaying 20")


def test_an_empty_mind_says_how_to_begin_and_takes_its_first_memory(visit, words_only, home, workspace):
    here = visit()
    for view in VIEWS:
        expect(here.go(view).locator("h1")).to_be_visible()
    expect(here.go("lake")).to_contain_text("xinhu install dsh")
    here.press("Tell it something yourself")
    here.drawer.get_by_label("What to remember").fill("Answer in metric units")
    here.drawer.get_by_label("Kind").select_option("rule")
    here.press("Save")
    expect(here.page.locator("canvas")).to_have_attribute("data-points", "1")
    with Mind(home, workspace=workspace) as mind:
        assert rules(mind) == ["Answer in metric units"]


def test_the_lake_is_still_keeps_its_places_dims_with_time_and_ripples_at_a_recall(visit, mind, workspace):
    rule = mind.remember("Deploy only from main", "rule")
    key = mind.remember("The spare key is under the flowerpot")
    here = visit()
    page, canvas = here.page, here.page.locator("canvas")

    def picture():
        return canvas.evaluate("canvas => canvas.toDataURL()")

    first = picture()
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert picture() == first
    canvas.press("ArrowRight")
    expect(page.locator(".tip")).to_contain_text(rule.text)
    canvas.press("Enter")
    expect(here.drawer).to_contain_text("A rule never fades.")
    page.keyboard.press("Escape")
    expect(canvas).to_be_focused()

    page.get_by_role("slider").press("End")
    expect(canvas).to_have_attribute("data-days", "3650")
    assert picture() != first
    later = here.call("lake_points", days_ahead=3650, all_workspaces=True)
    assert [(id, light < 0.1, depth) for id, _, _, light, depth, _ in later["points"]] == [
        (rule.id, False, ""),
        (key.id, True, "sunk"),
    ]
    assert "flowerpot" not in json.dumps([later, here.call("sea", all_workspaces=True)])

    here.call("recall", query="spare key flowerpot", workspace=str(workspace))
    expect(canvas).to_have_attribute("data-rippled", key.id)
    here.press("Full screen")
    expect(page.locator("nav")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page.locator("nav")).to_be_visible()


def test_a_click_on_a_neuron_opens_it_and_the_brain_panel_can_be_dragged(visit, mind):
    mind.remember("Deploy only from main", "rule")
    here = visit()
    canvas, panel = here.go("sea").locator("canvas"), here.page.locator("#floating")
    canvas.press("ArrowRight")
    expect(tip := here.page.locator(".tip")).to_be_visible()
    box = tip.bounding_box()
    # The tip is just above the neuron, or just below it.
    for y in (box["y"] - 14, box["y"] + box["height"] + 14):
        here.page.mouse.click(box["x"] - 14, y)
    expect(here.drawer).to_contain_text("Deploy only from main")
    here.page.keyboard.press("Escape")
    here.press("Brain")
    expect(panel).to_contain_text("Dopamine")
    before = panel.bounding_box()
    panel.locator(".handle").drag_to(here.page.locator(".brand"))
    assert panel.bounding_box()["x"] < before["x"] - 300


def test_going_back_after_a_change_of_mind_shows_the_mind_that_is_named(visit, mind, home, workspace):
    mind.remember("The boat is blue")
    with Mind(home, "work", workspace) as other:
        other.remember("The invoice is late")
    here = visit()
    here.go("memories")
    here.go("review")
    here.page.get_by_label("Mind", exact=True).select_option("work")
    expect(here.go("memories")).to_contain_text("invoice")
    here.page.go_back()
    here.page.go_back()
    expect(here.page.locator("main")).to_contain_text("The boat is blue")
    expect(here.page.get_by_label("Mind", exact=True)).to_have_value("main")


def test_memories_are_paged_filtered_and_searched(visit, mind):
    tell(mind, *(f"Parcel number {number} went to the depot" for number in range(45)))
    mind.remember("绿茶要用八十度的水", "lesson")
    here = visit(refusals=1)
    main = here.go("memories")
    for count in (20, 20, 6):
        expect(main.locator(".memory")).to_have_count(count)
        if count == 20:
            first = main.locator(".memory").first.inner_text()
            main.get_by_role("link", name="Older").click()
            expect(main.locator(".memory").first).not_to_contain_text(first.splitlines()[0])
    main.get_by_label("Kind").select_option("lesson")
    expect(main.locator(".memory")).to_have_count(1)
    main.locator("[name=period]").fill("the day of reckoning")
    main.locator("[name=period]").press("Enter")
    expect(here.toast).to_contain_text("reckoning")
    main.locator("[name=period]").fill("")
    main.get_by_label("Kind").select_option("")
    expect(main.locator(".memory")).to_have_count(20)
    main.get_by_role("searchbox").fill("number 17")
    main.get_by_role("searchbox").press("Enter")
    expect(main.locator(".memory").first).to_contain_text("Parcel number 17 ")
    here.press("Beside the point", main.locator(".hit", has_text="words +"))
    expect(main.locator(".memory").first).not_to_contain_text("Parcel number 17 ")
    here.press("Undo")
    expect(main.locator(".memory").first).to_contain_text("Parcel number 17 ")


def test_a_reminder_is_added_done_and_opened_again_and_the_diary_is_written(visit, mind):
    tell(mind, "The oven is broken")
    here = visit()
    here.press("Add a memory", here.go("memories"))
    here.drawer.get_by_text("Or a reminder").click()
    here.drawer.get_by_label("What to be reminded of").fill("Renew the certificate")
    here.drawer.locator("[data-op=intend] [name=trigger]").fill("deploy，release")
    here.press("Save", here.drawer.locator("[data-op=intend]"))
    expect(here.toast).to_have_text("Saved.")
    main = here.go("journal")
    expect(main.locator(".entry")).to_contain_text("oven")
    main.locator(".memory", has_text="deploy, release").click()
    here.press("Done")
    expect(main.locator(".memory")).to_have_count(0)
    here.press("Open it again")
    expect(main.locator(".memory")).to_have_count(1)
    assert "certificate" in mind.context("Time for the release", "s").note
    here.page.keyboard.press("Escape")
    main.get_by_label("Page").select_option("diary")
    main.locator("textarea").fill("A quiet day")
    here.press("Save", main)
    expect(main.locator(".entry", has_text="A quiet day")).to_be_visible()


def test_the_journal_opens_on_the_last_day_with_talk_and_lists_reminders_as_they_fall_due(visit, mind):
    then = mind.now() - timedelta(3)
    (id,) = mind.observe([said("The oven is broken again", "user", "s", then)])
    for text, days in (("Pay the rent", 2), ("Book the van", 9)):
        mind.intend(text, due=mind.now() + timedelta(days))
    here = visit()
    main = here.go("journal")
    expect(main).to_contain_text(f"{then:%Y-%m-%d}, the last day with talk")
    expect(main.locator(".entry")).not_to_contain_text(id)
    expect(main.locator(".memory .text")).to_have_text(["Pay the rent", "Book the van"])
    here.press("Open this memory")
    expect(here.drawer.locator("blockquote")).to_have_text("The oven is broken again")


def test_a_memory_is_reworded_sunk_forgotten_restored_replaced_and_erased(visit, mind, home):
    locker = mind.remember("Locker code is plum-7731")
    here = visit()
    here.open("plum-7731")
    here.drawer.get_by_text("Reword").click()
    here.drawer.get_by_label("Reword").fill("The gym locker code is plum-7731")
    here.press("Save")
    expect(here.drawer.locator("blockquote")).to_contain_text("gym")
    expect(here.drawer.locator(".steps")).to_contain_text("reworded")
    here.press("Undo")
    expect(here.drawer.locator("blockquote")).to_have_text(locker.text)
    here.press("Sink")
    expect(here.drawer.locator("h3 mark")).to_have_text("Sunk")
    here.press("Fetch back")
    here.press("Forget")
    expect(here.page.locator("main .memory")).to_have_count(0)
    assert mind.show(locker.id).state == "forgotten"
    here.press("Undo")
    expect(here.page.locator("main .memory")).to_have_count(1)
    here.drawer.get_by_text("It has changed").click()
    here.drawer.get_by_label("It has changed").fill("The gym has no lockers now")
    here.drawer.locator("[data-op=supersede] button").click()
    expect(here.drawer).to_contain_text("See what replaced it")

    here.press("Erase")
    here.press("Cancel")
    assert mind.show(locker.id).superseded_by
    here.open("plum-7731")
    here.press("Erase")
    expect(here.drawer).to_contain_text("cannot be undone")
    here.press("Erase for good")
    expect(here.toast).to_contain_text("Erased.")
    assert not files_holding(home, "plum-7731")


def test_a_turn_shows_what_was_injected_why_and_its_cost_and_one_click_takes_it_back(visit, mind):
    tell(mind, "The staging database is on port 6543", "Never push to main")
    question = "Which port is the staging database on?"
    note = mind.context(question, "today").note
    tell(mind, question, session="today")
    here = visit()
    turn = here.go("turns").locator(".turn").first
    expect(turn).to_contain_text(f"{len(note)} characters")
    expect(turn.locator("h2")).to_have_text(question)
    expect(turn.locator(".told").first).to_contain_text("% relevant")
    expect(turn.locator("details")).to_contain_text("Never push to main")
    for label, outcome in (("Wrong", "Forgotten."), ("Outdated", "Marked as outdated")):
        here.press(label, turn)
        expect(here.toast).to_contain_text(outcome)
        assert "6543" not in mind.context(question).note
        here.press("Undo")
        expect(here.toast).to_have_text("Undone.")
        assert "6543" in mind.context(question).note
    turn.locator("summary").click()
    here.press("Outdated", turn.locator("details .told", has_text="Never push"))
    expect(here.toast).to_contain_text("Marked as outdated")
    assert not rules(mind)
    here.press("Beside the point", turn)
    expect(here.toast).to_contain_text("Noted.")
    asked = {"message": question, "workspace": mind.locator.root, "peek": True}
    assert "6543" not in here.call("context", **asked)["note"]
    here.press("Undo")
    expect(here.toast).to_have_text("Undone.")
    assert "6543" in here.call("context", **asked)["note"]
    mind.context("Write a haiku", "today")
    tell(mind, "Write a haiku", session="today")
    expect(here.page.locator(".turn").first).to_contain_text("Nothing was added.")


def test_conflicts_new_rules_and_a_models_writes_wait_in_the_review(visit, mind):
    tell(mind, "Never push to main", "Always run the linter before you commit")
    old, new = (mind.remember(text) for text in ("We meet in the attic", "The cellar is where we gather"))
    with mind.engine.database.write() as connection:
        truth.dispute(connection, records.find(connection, old.id), records.find(connection, new.id))
    write_for_model(mind.engine.database, mind.place(), "s", Draft("Use tabs", "rule", "workspace"), None, mind.now())
    here = visit()
    main = here.go("review")
    expect(here.page.locator("nav a[href='#review']")).to_have_attribute("data-count", "4")
    here.press("Reject")
    expect(main.locator(".ask", has_text="tabs")).to_have_count(0)
    here.press("Undo")
    for text, label in (
        ("attic", "Yes, the newer holds"),
        ("tabs", "Accept"),
        ("linter", "Not meant"),
        ("push", "Keep"),
    ):
        here.press(label, main.locator(".ask", has_text=text))
        expect(main.locator(".ask", has_text=text)).to_have_count(0)
    expect(main).to_contain_text("Nothing waits for you.")
    assert set(rules(mind)) == {"Never push to main", "Use tabs"}
    assert mind.show(old.id).superseded_by == new.id


def test_the_persona_is_edited_rolled_back_and_given_another_card(visit, mind):
    mind.remember("Something")
    here = visit()
    main = here.go("persona")
    main.locator("textarea").fill("You are a lighthouse keeper.")
    here.go("review")
    expect(here.go("persona").locator("textarea")).to_have_value("You are a lighthouse keeper.")
    here.press("Save")
    expect(here.toast).to_have_text("Saved.")
    assert "lighthouse" in mind.context("").stable
    here.press("Go back to it")
    expect(main.locator("textarea")).to_contain_text("steady companion")
    card = json.dumps({"name": "Wren", "description": "{{char}} mends nets.", "first_mes": "Hello."}).encode()
    main.locator("[type=file]").set_input_files({"name": "wren.json", "mimeType": "application/json", "buffer": card})
    expect(here.toast).to_contain_text("Imported.")
    main.locator("[data-op=card_activate] select").select_option("wren")
    expect(main.locator("textarea")).to_contain_text("mends nets")
    assert "Wren mends nets" in mind.context("").stable
    main.get_by_text("Traits", exact=True).click()
    main.get_by_label("Openness").press("End")
    expect(main).to_contain_text("Openness 1.00")
    here.press("Look for habits now")
    expect(here.toast).to_have_text("New entries: 0.")


def test_settings_workspaces_and_data_are_managed_and_an_error_says_what_happened(visit, mind, tmp_path):
    kept = mind.remember("The boat is blue")
    here = visit(refusals=2)
    main = here.go("settings")
    main.get_by_label("Feeling", exact=True).uncheck()
    expect(here.toast).to_have_text("Saved.")
    assert not mind.engine.settings_file.current.feeling.enabled
    here.press("Switch off here")
    expect(main).to_contain_text("Absent")
    assert mind.place().absence
    here.press("Undo")
    expect(here.toast).to_have_text("Undone.")

    main.get_by_label("Its name, if you like").fill("before")
    here.press("Take a snapshot")
    expect(main.locator(".option", has_text="before")).to_be_visible()
    line = {"ref": "1", "session": "s", "role": "user", "text": "The oars are red", "at": "2026-05-01T10:00:00Z"}
    for content, outcome in ((b"not json", "That did not work"), (json.dumps(line).encode(), "Added: 1.")):
        main.locator("[type=file]").set_input_files({"name": "chat.jsonl", "mimeType": "text/plain", "buffer": content})
        expect(here.toast).to_contain_text(outcome)
    main.locator("#export").fill(str(tmp_path / "mind.zip"))
    here.press("Export")
    expect(here.toast).to_contain_text("mind.zip")
    here.press("Restore a backup from elsewhere")
    here.drawer.get_by_role("textbox").fill(str(tmp_path / "mind.zip"))
    here.press("Restore", here.drawer)
    expect(here.toast).to_contain_text("is an export of one mind")
    here.page.keyboard.press("Escape")
    here.press("Restore", main.locator(".option", has_text="before"))
    expect(here.drawer.locator("code")).to_contain_text("before")
    here.press("Restore", here.drawer)
    expect(here.toast).to_contain_text("Restored.")
    assert [hit.id for hit in mind.recall("boat oars").hits] == [kept.id]
    here.press("Check everything")
    expect(here.drawer).to_contain_text("is sound")
    with pytest.raises(ValueError, match="xinhu config"):
        here.call("options", key="encoder.url", value="http://127.0.0.1:1")


def test_case_26_markup_in_any_field_stays_text_in_the_saved_page_too(visit, home, words_only, tmp_path, xinhu):
    with Mind(home, workspace=tmp_path / "<b>x<b>\"'") as mind:
        mind.remember(MARKUP, "rule", title=MARKUP, why=MARKUP, importance=1)
        mind.context(MARKUP, MARKUP)
        mind.observe([said(MARKUP, session=MARKUP, ref=MARKUP, speaker=MARKUP, at=mind.now())])
        mind.intend(MARKUP, triggers=[MARKUP])
    here = visit()
    here.call("card_write", text=MARKUP)
    here.call("options", key="user_name", value=MARKUP)
    for view in VIEWS:
        main = here.go(view)
        expect(here.page.locator("main img, main script, #scope b")).to_have_count(0)
    expect(main.get_by_label("What to call you")).to_have_value(MARKUP)
    assert here.go("persona").locator("textarea").input_value() == MARKUP
    for row in here.go("memories").locator(".memory").all():
        row.click()
        expect(here.drawer.locator("blockquote")).to_have_text(MARKUP)
        expect(here.drawer.locator("img, script")).to_have_count(0)
        here.page.keyboard.press("Escape")
    assert not here.call("llm")["tokens_today"]

    here.go("brain")
    with here.page.expect_download() as download:
        here.press("Save as a page")
    xinhu("report", tmp_path / "brain.html", "--all-workspaces")
    for file in (download.value.path(), tmp_path / "brain.html"):
        saved = here.page.context.new_page()
        saved.set_content(file.read_text(encoding="utf-8"))
        expect(saved.locator("body")).to_contain_text(MARKUP)
        expect(saved.locator("img, script, link")).to_have_count(0)


def test_data_needs_the_token_a_ticket_works_once_and_strangers_are_refused(home, words_only, xinhu):
    url = json.loads(xinhu("ui", "--no-browser", "--json").stdout)["url"]
    address, ticket = service.find(home), url.partition("#ticket=")[2]
    assert address.token not in url
    with httpx.Client(base_url=f"http://127.0.0.1:{address.port}", trust_env=False) as client:
        page = client.get("/")
        assert "script-src 'self';" in page.headers["content-security-policy"]
        assert address.token not in page.text
        for route in ("/view/lake", "/api/lake_points", "/api/ticket", "/upload/import", "/signin"):
            assert client.post(route).status_code == 401
        assert client.get("/static/..%2Fwords.toml").status_code == 404
        for foreign in ({"Host": "rebound.example"}, {"Origin": "https://page.example"}):
            assert client.get("/", headers=foreign).status_code == 403
            assert client.post("/signin", headers=foreign | {"X-Ticket": ticket}).status_code == 403
        assert client.post("/signin", headers={"X-Ticket": ticket}).json() == {"token": address.token}
        assert client.post("/signin", headers={"X-Ticket": ticket}).status_code == 401
        xinhu("config", "dashboard", "false")
        assert client.get("/").status_code == 404


def test_the_companion_speaks_up_answers_and_keeps_pictures(visit, home, workspace, words_only, tmp_path, monkeypatch):
    monkeypatch.setenv("XINHU_HEARTBEAT__QUIET_UNTIL", "23")
    with Mind(home, workspace=workspace) as mind:
        mind.intend(MARKUP, due=mind.now())
    here = visit()
    expect(here.toast).to_have_text(f"You asked to be reminded: {MARKUP}")
    main = here.go("companion")
    expect(main.locator(".memory")).to_contain_text(MARKUP)
    (file := tmp_path / "a.png").write_bytes(picture())
    main.locator("[type=file]").set_input_files(file)
    here.press("Feed")
    expect(main.locator(".emotion")).to_have_text("Joy")
    expect(main.locator("img.portrait")).to_have_js_property("naturalWidth", 8)
    main.get_by_text("Delete", exact=True).click()
    here.press("Yes, delete it")
    expect(main.locator("img")).to_have_count(0)
    here.press("Draw one")
    expect(main.locator(".gallery img")).to_have_js_property("naturalWidth", 240)
