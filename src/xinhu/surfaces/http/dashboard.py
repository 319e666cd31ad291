"""The dashboard's routes. Its views are templates that call the same operations as every other surface."""

import secrets
import tempfile
import time
from pathlib import Path, PureWindowsPath
from typing import Any

from anyio import open_file, to_thread
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from xinhu.engine import Engine
from xinhu.errors import InputError
from xinhu.pages.rendering import FOLDER, STATIC, render
from xinhu.settings import describe_invalid
from xinhu.surfaces.http.answering import Answerer, as_json, perform, read_json
from xinhu.values import Language

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; "
    "frame-ancestors 'self'; base-uri 'none'; form-action 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Spelt out, because Windows takes them from a registry that is often wrong about scripts.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_TICKET_SECONDS = 300
_UPLOADS, _LARGEST_UPLOAD = ("import", "card_import", "asset_add"), 4 * 2**30


class _Viewing(BaseModel):
    """Without a workspace, the view is of all of them."""

    model_config = ConfigDict(extra="forbid")

    language: Language = "en"
    mind: str | None = None
    workspace: str | None = None
    query: dict[str, str] = {}


class Dashboard:
    def __init__(self, engine: Engine, answerer: Answerer, token: str) -> None:
        self._engine, self._answerer, self._token = engine, answerer, token
        self._tickets: dict[str, float] = {}
        self._static = {path.name: path for path in STATIC.iterdir()}
        self._views = {path.stem for path in (FOLDER / "templates" / "views").iterdir()}

    @property
    def routes(self) -> list[BaseRoute]:
        return [
            Route("/", self._page),
            Route("/static/{name}", self._file),
            Route("/signin", self._sign_in, methods=["POST"]),
            Route("/api/ticket", self._ticket, methods=["POST"]),
            Route("/view/{name}", self._view, methods=["POST"]),
            Route("/upload/{name}", self._upload, methods=["POST"]),
        ]

    def _require_on(self) -> None:
        if not self._engine.settings_file.current.dashboard:
            raise HTTPException(404, "The dashboard is switched off. `xinhu config dashboard true` switches it on.")

    async def _page(self, request: Request) -> Response:
        self._require_on()
        wording = self._engine.settings_file.current.wording
        wanted = request.query_params.get("lang") or (
            request.headers.get("accept-language", "") if wording == "auto" else wording
        )
        return HTMLResponse(render("page.html", "zh" if wanted.lower().startswith("zh") else "en"), headers=_HEADERS)

    async def _file(self, request: Request) -> Response:
        if (path := self._static.get(request.path_params["name"])) is None:
            raise HTTPException(404, "There is no such file.")
        return FileResponse(path, media_type=_TYPES[path.suffix], headers=_HEADERS)

    async def _ticket(self, _request: Request) -> Response:
        self._require_on()
        now, ticket = time.monotonic(), secrets.token_urlsafe(24)
        self._tickets = {each: end for each, end in self._tickets.items() if end > now}
        self._tickets[ticket] = now + _TICKET_SECONDS
        return JSONResponse({"ticket": ticket})

    async def _sign_in(self, request: Request) -> Response:
        if self._tickets.pop(request.headers.get("x-ticket", ""), 0) < time.monotonic():
            raise HTTPException(401, "This link has been used, or is too old. `xinhu ui` gives a new one.")
        return JSONResponse({"token": self._token}, headers=_HEADERS)

    async def _view(self, request: Request) -> Response:
        self._require_on()
        if (name := request.path_params["name"]) not in self._views:
            raise HTTPException(404, "There is no such view.")
        body = await read_json(request)
        return await self._answerer.answer(name, lambda: HTMLResponse(self._render(name, body), headers=_HEADERS))

    def _render(self, name: str, body: object) -> str:
        try:
            viewing = _Viewing.model_validate(body)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from error
        here = perform(self._engine, "locate", {"mind": viewing.mind, "workspace": viewing.workspace})
        scope = {"mind": here.mind, "workspace": viewing.workspace or here.workspace}

        def op(operation: str, /, **arguments: Any) -> Any:
            return perform(self._engine, operation, scope | arguments)

        def workspace_of(id: str) -> str:
            return viewing.workspace or op("locate", id=id).workspace or scope["workspace"] or ""

        values = {"op": op, "scope": scope, "everywhere": not viewing.workspace, "workspace_of": workspace_of}
        return render(f"views/{name}.html", viewing.language, query=viewing.query, **values)

    async def _upload(self, request: Request) -> Response:
        """Run an operation whose `path` is the request's body. The query string has its other arguments."""
        arguments, name = dict(request.query_params), request.path_params["name"]
        filename = PureWindowsPath(arguments.pop("filename", "")).name
        if (
            name not in _UPLOADS
            or not filename.strip(".")
            or not filename.isprintable()
            or len(filename.encode()) > 255
        ):
            raise HTTPException(400, f"Upload to {' or '.join(_UPLOADS)}, with a `filename`.")
        if not 0 < int(request.headers.get("content-length", 0)) <= _LARGEST_UPLOAD:
            raise HTTPException(413, f"The file is empty, or larger than {_LARGEST_UPLOAD // 2**30} GB.")
        folder = tempfile.TemporaryDirectory(prefix="xinhu-")
        try:
            path = Path(folder.name, filename)
            async with await open_file(path, "wb") as file:
                async for chunk in request.stream():
                    await file.write(chunk)
            return await self._answerer.answer(name, lambda: self._take(name, path, arguments))
        finally:
            await to_thread.run_sync(folder.cleanup)

    def _take(self, name: str, path: Path, arguments: dict[str, str]) -> Response:
        try:
            return as_json(perform(self._engine, name, arguments | {"path": str(path)}))
        except InputError as error:
            raise InputError(str(error).replace(str(path.resolve()), path.name)) from error
