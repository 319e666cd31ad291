"""Commands, generated from the operations."""

import inspect
import io
import sys
from collections.abc import Callable, Container
from pathlib import Path
from typing import Annotated, Any

import typer

from xinhu.errors import XinhuError, explained
from xinhu.operations import OPERATIONS, Operation
from xinhu.operations.registry import SCOPE, Parameter
from xinhu.paths import find_home

_GROUPS = {
    "card": "Persona cards.",
    "companion": "A pet's state, pictures and actions.",
    "journal": "The log, the journey, the diary and thoughts.",
    "model": "The encoder model.",
    "session": "Choices about one session of a host.",
    "workspace": "Projects, and where Xinhu is present.",
}


def build_app(typed: Container[str]) -> typer.Typer:
    """Only a command whose name is among the `typed` words gets its parameters, which are slow to declare."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    groups = {name: typer.Typer(help=text, no_args_is_help=True) for name, text in _GROUPS.items()}
    for operation in OPERATIONS.values():
        if "terminal" in operation.callers:
            group, _, name = (operation.command or operation.name).rpartition(" ")
            command = _command(operation) if name in typed else lambda: None
            groups.get(group, app).command(name, help=operation.description)(command)
    for name, commands in groups.items():
        app.add_typer(commands, name=name)
    for name, own in (("serve", _serve), ("mcp", _mcp), ("hook", _hook), ("pet", _pet)):
        app.command(name)(own)
    app.registered_commands.sort(key=lambda command: command.name or "")
    app.callback()(_options)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"xinhu {version('xinhu')}")
        raise typer.Exit


def _options(
    _version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Xinhu (心湖): one mind for your AI agents.

    Start with `demo`, then `install`. `ui` shows the mind, and `doctor` what is wrong.
    """


def _mcp(
    mind: Annotated[str | None, typer.Option(help=SCOPE["mind"])] = None,
    workspace: Annotated[Path | None, typer.Option(help=SCOPE["workspace"])] = None,
    hooked: Annotated[bool, typer.Option("--hooked", help="The host also runs `xinhu hook`.")] = False,
) -> None:
    """Be an MCP server on standard input and output."""
    from xinhu.surfaces.mcp.stdio import serve

    serve(find_home(), mind, workspace, hooked=hooked)


def _hook(
    host: Annotated[str, typer.Argument(help="claude-code or codex.")],
    home: Annotated[Path | None, typer.Option(help="Xinhu's home.")] = None,
) -> None:
    """Answer one event of a host, read from standard input. `xinhu install` sets this up."""
    from xinhu.surfaces.hook import run

    run([host, "--home", str(find_home(home))])


def _pet(mind: Annotated[str | None, typer.Option(help="The mind. By default main.")] = None) -> None:
    """Keep a small pet in the terminal."""
    from xinhu.surfaces.cli.pet import run

    run({"mind": mind})


def _serve(
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = 0,
    keep_token: Annotated[
        bool, typer.Option("--keep-token", help="Use the same token each time, from service.token in the home.")
    ] = False,
) -> None:
    """Run the service in the foreground."""
    from xinhu.surfaces.http.server import serve

    home = find_home()
    serve(
        home,
        port,
        on_demand=False,
        keep_token=keep_token,
        announce=lambda address: print(f"Serving {home} on 127.0.0.1:{address.port}", flush=True),
    )


def _command(operation: Operation) -> Callable[..., None]:
    def command(**values: Any) -> None:
        from xinhu.surfaces.cli.running import run

        run(operation, values, as_json=values.pop("json"))

    shared = [Parameter(name, str | None, text, None) for name, text in SCOPE.items() if operation.scoped]
    parameters = [*operation.parameters, *shared, Parameter("json", bool, "Print the result as JSON.", False)]
    declared = [
        _declare(parameter, parameter.required or parameter.name in operation.positional) for parameter in parameters
    ]
    command.__signature__ = inspect.Signature(declared)  # type: ignore[attr-defined]
    return command


def _declare(parameter: Parameter, positional: bool) -> inspect.Parameter:
    flag = f"--{parameter.name.replace('_', '-')}"
    flags = [flag, f"-{parameter.name}"] if len(parameter.name) == 1 else [flag]
    marker = (
        typer.Argument(help=parameter.description) if positional else typer.Option(*flags, help=parameter.description)
    )
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=parameter.default,
        annotation=Annotated[parameter.type, marker],
    )


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # A query may well hold * or %, which Click would expand on Windows.
        build_app(sys.argv[1:])(prog_name="xinhu", windows_expand_args=False)
    except (XinhuError, OSError) as error:
        sys.exit(f"xinhu: {explained(error)}")
