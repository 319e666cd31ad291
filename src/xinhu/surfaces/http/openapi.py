"""The API's description, generated from the operations."""

from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from xinhu.operations import OPERATIONS
from xinhu.operations.schemas import arguments_model

_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def describe_api() -> dict[str, Any]:
    served = [item for item in OPERATIONS.values() if "http" in item.callers]
    types: list[tuple[str, JsonSchemaMode, TypeAdapter[Any]]] = []
    for item in served:
        types.append((item.name, "validation", TypeAdapter(arguments_model(item, with_scope=True))))
        types.append((item.name, "serialization", TypeAdapter(item.signature.return_annotation)))
    schemas, shared = TypeAdapter.json_schemas(types, ref_template="#/components/schemas/{model}")
    paths = {
        f"/api/{item.name}": {
            "post": {
                "operationId": item.name,
                "description": item.description,
                "requestBody": _json(schemas[item.name, "validation"]),
                "responses": {
                    "200": {"description": "The result.", **_json(schemas[item.name, "serialization"])},
                    "default": {"description": "What went wrong, and what to do.", **_json(_ERROR)},
                },
            }
        }
        for item in served
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Xinhu", "version": version("xinhu")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": shared["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
