"""The dashboard inside real DSH's web UI."""

import json
import re
from pathlib import Path

from filelock import FileLock
from playwright.sync_api import expect

from tests.browser import browser  # noqa: F401
from tests.companion.stand_ins import DshPet
from tests.hosts.dsh.harness import Call, needs_dsh, run_xinhu, wait_for
from tests.hosts.dsh.inspection import service, stop_for_good
from tests.hosts.dsh.web import serve_web
from tests.support import loopback

pytestmark = needs_dsh

PATIENCE_MS = 30_000
FACTS = {"shop": "The staging database runs on port 6543", "花园 #2": "番茄每天早上浇水"}


def token_of(home):
    return json.loads((home / "service.json").read_bytes())["token"]


def shows(locator, text):
    expect(locator.filter(has_text=text).first).to_be_visible(timeout=PATIENCE_MS)


def dashboard_in(container):
    frame = container.frame_locator("iframe").first
    frame.locator("body[data-ready=true]").wait_for()
    return frame


def open_settings(page):
    page.get_by_role("button", name="Account menu").click()
    page.get_by_role("menuitem", name="Settings").click()
    return page.get_by_role("dialog")


def test_the_panel_and_the_settings_page_follow_the_workspace_theme_and_language(quick_host, home, browser):  # noqa: F811
    for workspace, fact in FACTS.items():
        run_xinhu("remember", fact, cwd=quick_host.workspace(workspace))
    with serve_web(quick_host, FACTS) as web, web.page(browser) as page:
        errors, received = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("requestfinished", lambda request: received.append(request))
        for workspace, fact in FACTS.items():
            row = page.get_by_role("treeitem", name=workspace)
            row.hover()
            row.get_by_role("button", name=re.compile("^New session")).click()
            shows(page.get_by_role("button", name="Choose workspace"), workspace)
            page.get_by_role("button", name="Xinhu").click()
            panel = dashboard_in(page)
            panel.locator('nav a[href="#memories"]').click()
            shows(panel.locator(".memory"), fact)
            expect(panel.locator(".memory")).to_have_count(1)
        proxied = [request.response() for request in received if "/xinhu/" in request.url]
        assert proxied
        assert not any(token_of(home) in str(response.all_headers()) for response in proxied)
        assert token_of(home) not in page.frames[-1].content() + str(page.context.storage_state())

        settings = open_settings(page)
        settings.get_by_role("button", name="Dark").click()
        settings.get_by_role("button", name="English").click()
        page.get_by_role("menuitem", name="中文").click()
        expect(page.locator("iframe")).to_have_attribute("src", re.compile(r"\?lang=zh&theme=dark&.*#memories$"))
        shows(dashboard_in(page).locator(".memory"), FACTS["花园 #2"])
        shows(page.get_by_role("navigation").first.get_by_role("button"), "心湖")

        settings.get_by_role("button", name="心湖").click()
        assert dashboard_in(settings).locator("html").evaluate("() => location.hash") == "#settings"
        assert errors == []


def test_the_proxy_serves_only_who_is_signed_in_to_dsh_and_keeps_the_token(quick_host, home):
    fact = {"text": FACTS["shop"], "workspace": str(quick_host.workspace())}
    card = {"spec": "chara_card_v2", "data": {"name": "Mei", "description": "A calm gardener.", "first_mes": "Hello."}}
    with serve_web(quick_host) as web, web.client() as member, web.client(signed_in=False) as stranger:
        served = [
            member.get("/xinhu?lang=zh", follow_redirects=True),
            member.post("/xinhu/api/status", headers={"origin": web.origin, "authorization": "Bearer of another"}),
            member.post("/xinhu/upload/card_import?filename=mei.json", json=card),
            member.post("/xinhu/api/remember", content=iter([b" " * 2**20] * 8 + [json.dumps(fact).encode()])),
        ]
        assert [response.status_code for response in served] == [200] * 4
        assert served[0].url == f"{web.origin}/xinhu/?lang=zh"
        assert "frame-ancestors 'self'" in served[0].headers["content-security-policy"]
        assert fact["text"] in served[-1].text

        first = service(home)
        withheld = ["api/ticket", "api/shutdown", "api/shutdown/", "api/%73hutdown", "api%2Fticket", "api/ui", "signin"]
        refused = [
            (401, stranger.get("/xinhu/")),
            (401, stranger.post("/xinhu/api/status")),
            (403, member.post("/xinhu/api/status", headers={"origin": "http://elsewhere.example"})),
            (403, member.post("/xinhu/api/status", headers={"host": "elsewhere.example"})),
            (413, member.post("/xinhu/api/remember", content=b" " * 40 * 2**20)),
            (404, member.get("/xinhu/lease")),
            *[(404, member.post(f"/xinhu/{path}")) for path in withheld],
        ]
        assert [response.status_code for _, response in refused] == [status for status, _ in refused]
        assert member.post("/xinhu/api/ping").status_code == 200
        assert service(home) == first
        for response in [*served, *(response for _, response in refused)]:
            assert token_of(home) not in f"{response.headers.raw}{response.text}"

        stop_for_good(home)
        wait_for(lambda: "config.toml" in member.post("/xinhu/api/status").json()["error"])
        outage = member.get("/xinhu/", headers={"accept": "text/html"})
        assert (outage.status_code, outage.text.partition(":")[0]) == (503, "Xinhu's memory is unavailable")
        (home / "config.toml").unlink()
        wait_for(lambda: member.get("/xinhu/").status_code == 200)


def test_without_the_dashboard_there_is_no_entry_and_stop_ends_a_slow_tool_call(quick_host, home, browser):  # noqa: F811
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("dashboard = false", encoding="utf-8")
    with serve_web(quick_host) as web, web.page(browser) as page:
        with page.expect_response("**/xinhu/") as asked:
            page.reload()
        assert asked.value.status == 404

        writing = FileLock(home / "write.lock", thread_local=False)

        def answer(_request):
            quick_host.model.answer = lambda _request: "OK."
            writing.acquire()
            return Call("memory_write", {"text": FACTS["shop"]})

        quick_host.model.answer = answer
        page.get_by_role("textbox", name=re.compile("^Describe")).fill("Note the port")
        page.get_by_role("button", name="Send message").click()
        try:
            shows(page.locator("[data-state=running]"), "memory_write")
            page.get_by_role("button", name=re.compile("^Stop")).click()
            expect(page.get_by_role("button", name="Send message")).to_be_visible()
        finally:
            writing.release()
        assert not (home / "dsh-failure.json").exists()
        expect(page.get_by_role("button", name="Xinhu")).to_have_count(0)


def test_a_pet_on_dshs_own_port_is_found_unasked(quick_host):
    with loopback(pet := DshPet()) as url:
        mounted = {"id": "pet", "name": str(Path(__file__).with_name("pet_stand_in.js")), "config": {"url": url}}
        with serve_web(quick_host, plugins=[mounted]):
            wait_for(lambda: pet.menus)
            pet.clicked = {"Feed"}
            assert wait_for(lambda: pet.lines) == ["Fuel! Thank you."]
