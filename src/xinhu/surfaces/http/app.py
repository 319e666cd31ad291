"""The routes: `POST /api/NAME` for each operation, and the dashboard's."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from xinhu.engine import Engine
from xinhu.operations.pet_bridge import drive_pet
from xinhu.surfaces.http.answering import Answerer, as_json, perform, read_json
from xinhu.surfaces.http.dashboard import Dashboard
from xinhu.surfaces.http.guard import refusal
from xinhu.surfaces.http.lifetime import Lifetime
from xinhu.surfaces.http.mcp import McpRoute
from xinhu.surfaces.http.openapi import describe_api
from xinhu.surfaces.http.pets import pet_routes


def build_app(engine: Engine, lifetime: Lifetime, token: str) -> Starlette:
    answerer = Answerer(lifetime)
    drive_pet(engine)

    async def operate(request: Request) -> Response:
        name, arguments = request.path_params["name"], await read_json(request)
        return await answerer.answer(name, lambda: as_json(perform(engine, name, arguments)))

    async def ping(_request: Request) -> Response:
        with lifetime.in_use():
            return refusal(503, "The service is stopping.") if lifetime.ending.is_set() else JSONResponse({})

    async def shutdown(_request: Request) -> Response:
        lifetime.ending.set()
        return JSONResponse({})

    routes = [
        Route("/api/ping", ping, methods=["POST"]),
        Route("/api/shutdown", shutdown, methods=["POST"]),
        *Dashboard(engine, answerer, token).routes,
        Route("/api/{name}", operate, methods=["POST"]),
        *pet_routes(engine, answerer),
        Route("/mcp", McpRoute(engine, answerer)),
        Route("/lease", lifetime, methods=["GET"]),
        Route("/openapi.json", lambda _request: JSONResponse(describe_api())),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _explain, ClientDisconnect: _explain})


async def _explain(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    return refusal(400, "The request was cut off.")
