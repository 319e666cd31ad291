"""A real browser for tests: `from tests.browser import browser`."""

import pytest
from playwright.sync_api import sync_playwright

from tests.support import program

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


# Playwright keeps an event loop running in this thread. Were it to outlive the module, `asyncio.run` would fail in
# later tests, and so would the next module's own copy of this fixture.
@pytest.fixture(scope="module")
def browser():
    executable = program(*_NAMES)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=_QUIET)
        yield chromium
        chromium.close()
