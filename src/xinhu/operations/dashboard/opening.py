"""Opening the dashboard in a browser."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from xinhu.errors import InputError
from xinhu.operations.registry import TERMINAL, Call, operation
from xinhu.paths import find_home

if TYPE_CHECKING:
    from xinhu.hosts.service import Address


@dataclass(frozen=True, slots=True)
class Opened:
    url: str
    text: str


@operation(TERMINAL)
def ui(
    call: Call,
    demo: Annotated[bool, "Show an invented history, and leave your own memories alone."] = False,
    no_browser: Annotated[bool, "Only print the link."] = False,
) -> Opened:
    """Open the dashboard, signed in."""
    from xinhu.hosts import service
    from xinhu.settings import SettingsFile

    home, scope = find_home(), dict[str, str]()
    if not SettingsFile(home).current.dashboard:
        raise InputError("The dashboard is switched off. `xinhu config dashboard true` switches it on.")
    if demo:
        from xinhu.operations.dashboard.demo_life import build_home

        home = build_home(call.progress)
    else:
        known = service.call(service.ensure(home), "status", {"mind": call.mind_name, "workspace": call.workspace})
        scope = {"mind": known["mind"]} | ({"workspace": known["workspace"]} if known["known"] else {})
    return open_dashboard(service.ensure(home), scope, in_browser=not no_browser)


def open_dashboard(address: Address, scope: dict[str, str], *, in_browser: bool = True) -> Opened:
    import webbrowser

    from xinhu.hosts import service

    # A ticket, since a browser's command line and history are no place for the token.
    url = f"http://127.0.0.1:{address.port}/?{urlencode(scope)}#ticket={service.call(address, 'ticket', {})['ticket']}"
    opened = in_browser and webbrowser.open(url)
    lead = "The dashboard is open in your browser. If it is not, use" if opened else "Open"
    return Opened(url, f"{lead} this link, which works once, within five minutes:\n{url}")
