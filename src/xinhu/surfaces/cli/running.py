"""Running an operation for the terminal: through the service when it is up, else in this process."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xinhu.errors import InputError, XinhuError, explained
from xinhu.hosts import service
from xinhu.operations import Call, Operation
from xinhu.paths import find_home
from xinhu.surfaces.cli.progress import ProgressBars

if TYPE_CHECKING:
    from xinhu.engine import Engine

# A mistyped folder would hide what these store. The others must still reach a project whose folder is gone.
_STORING = ("remember", "intend", "promise", "skill", "journal_write", "import")


def run(operation: Operation, values: dict[str, Any], *, as_json: bool) -> None:
    try:
        if operation.scoped:
            values["workspace"] = _folder(values["workspace"])
            if operation.name in _STORING and not Path(values["workspace"]).is_dir():
                raise InputError(f"The workspace {values['workspace']} is not a folder. Nothing was stored.")
        forwards = "http" in operation.callers and not operation.in_process
        address = service.find(find_home()) if forwards else None
        if address and address.version == service.version() and service.answers(address):
            result = service.call(address, operation.name, values)
        else:
            result = _run_here(operation, values, may_ask=not as_json and sys.stdin.isatty() and sys.stdout.isatty())
    except (XinhuError, OSError) as error:
        if as_json:
            _print_json({"error": explained(error)})
        raise
    if as_json:
        _print_json(result)
    else:
        _show(operation.signature.return_annotation, result)
    if result.get("ok") is False:
        sys.exit(1)


def _folder(workspace: str | None) -> str:
    return str(Path(workspace or ".").expanduser().absolute())


def _run_here(operation: Operation, values: dict[str, Any], may_ask: bool) -> Any:
    from pydantic_core import to_jsonable_python

    with ExitStack() as stack:
        bars = stack.enter_context(ProgressBars())

        def open_engine() -> Engine:
            from xinhu.engine import Engine

            engine = Engine(progress=bars.update)
            stack.callback(engine.close)
            return engine

        def confirm(question: str, shown: object) -> bool:
            import typer

            bars.close()
            if shown is not None:
                _show(type(shown), to_jsonable_python(shown))
            # Only the question that follows a preview is a destructive one.
            return typer.confirm(question, default=shown is None)

        scope = (values.pop(name, None) for name in ("mind", "workspace", "session"))
        call = Call(open_engine, *scope)
        call.progress, call.confirm = bars.update, confirm if may_ask else None
        return to_jsonable_python(operation.function(call, **values))


def _show(result_type: type, result: dict[str, Any]) -> None:
    from xinhu.surfaces.cli.rendering import render

    render(result_type, result)


def _print_json(result: object) -> None:
    # Escapes read the same in every encoding that a console or a pipe may have.
    print(json.dumps(result, ensure_ascii=sys.stdout.encoding.lower() != "utf-8", indent=2))
