"""The routes for a pet's shell."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route

from xinhu.companion import assets
from xinhu.engine import Engine
from xinhu.surfaces.http.answering import Answerer, as_json, perform, read_json

_ASSET_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "private, max-age=3600"}


def pet_routes(engine: Engine, answerer: Answerer) -> list[BaseRoute]:
    async def run(name: str, arguments: object) -> Response:
        return await answerer.answer(name, lambda: as_json(perform(engine, name, arguments)))

    async def hints(request: Request) -> Response:
        return await run("render_hints", dict(request.query_params))

    async def interact(request: Request) -> Response:
        body = await read_json(request)
        return await run("interact", dict(request.query_params) | body if isinstance(body, dict) else body)

    async def asset(request: Request) -> Response:
        if (path := assets.path_of(engine.home, request.path_params["name"])) is None:
            raise HTTPException(404, "There is no such asset.")
        return FileResponse(path, media_type=assets.MEDIA_TYPES[path.suffix[1:]], headers=_ASSET_HEADERS)

    return [
        Route("/render-hints", hints),
        Route("/interact", interact, methods=["POST"]),
        Route("/assets/{name}", asset),
    ]
