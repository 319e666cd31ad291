"""Who may talk to the service: this machine's programs that hold the token, and no other site's page."""

import hmac

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def refusal(status: int, sentence: str) -> JSONResponse:
    return JSONResponse({"error": sentence.encode(errors="replace").decode()}, status)


def _is_open(path: str) -> bool:
    """The dashboard's page and files hold no data, signing in needs a ticket, and an asset's name is a secret."""
    return path in ("/", "/signin") or path.startswith(("/static/", "/assets/"))


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".encode() for name in ("127.0.0.1", "localhost")}
        self._origins = {None, *(b"http://" + host for host in self._hosts)}
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        app = self._app
        # A page can reach a loopback port, and can rebind its own name to one, but it cannot forge these.
        if headers.get(b"host", b"").lower() not in self._hosts or headers.get(b"origin") not in self._origins:
            app = refusal(403, "The Host or Origin is not this service's.")
        elif not _is_open(scope["path"]) and (
            scheme.lower() != b"bearer" or not hmac.compare_digest(token, self._token)
        ):
            app = refusal(401, "Send `Authorization: Bearer TOKEN`, with the token from service.json in the home.")
        await app(scope, receive, send)
