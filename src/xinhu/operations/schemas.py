"""Checking an operation's arguments, and describing them as JSON Schema."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from xinhu.errors import InputError, NotFoundError
from xinhu.operations.registry import OPERATIONS, SCOPE, Caller, Operation
from xinhu.settings import describe_invalid


def find(name: str, caller: Caller) -> Operation:
    found = OPERATIONS.get(name)
    if found is None or caller not in found.callers:
        raise NotFoundError(f"There is no operation named {name[:60]!r}.")
    return found


@cache
def arguments_model(operation: Operation, *, with_scope: bool) -> type[BaseModel]:
    fields: dict[str, Any] = {
        item.name: (item.type, Field(... if item.required else item.default, description=item.description))
        for item in operation.parameters
    }
    if with_scope:
        fields |= {name: (str | None, Field(None, description=text)) for name, text in SCOPE.items()}
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return create_model(f"{operation.name}_arguments", __config__=config, **fields)


def validate(operation: Operation, arguments: object, *, with_scope: bool) -> dict[str, Any]:
    if not isinstance(arguments, dict):
        raise InputError("The arguments must be a JSON object.")
    try:
        return dict(arguments_model(operation, with_scope=with_scope).model_validate(arguments))
    except ValidationError as error:
        raise InputError(describe_invalid(error)) from error


def tool_parameters(operation: Operation) -> dict[str, Any]:
    """Without what a model would pay for in every request and learn nothing from, and with no references to resolve."""
    schema = arguments_model(operation, with_scope=False).model_json_schema()
    definitions = schema.pop("$defs", {})

    def slim(part: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in part:
            part = {
                key: value
                for key, value in definitions[part["$ref"].rpartition("/")[2]].items()
                if key != "description"
            }
        part = part | next(iter(part.get("anyOf", ())), {})
        kept = {key: value for key, value in part.items() if key not in ("title", "anyOf", "additionalProperties")}
        kept = {key: value for key, value in kept.items() if key != "default" or value}
        nested = {"items": slim(part["items"])} if "items" in part else {}
        return (
            kept
            | nested
            | (
                {"properties": {name: slim(each) for name, each in part["properties"].items()}}
                if "properties" in part
                else {}
            )
        )

    return slim(schema)
