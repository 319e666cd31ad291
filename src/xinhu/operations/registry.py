"""How an operation is declared: a typed function, its docstring, and who may call it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from xinhu.errors import InputError

if TYPE_CHECKING:
    from xinhu.engine import Engine
    from xinhu.language.encoding.files import Progress
    from xinhu.mind import Mind
    from xinhu.store.feed import View

Caller = Literal["terminal", "http", "model", "mcp"]
PERSON: frozenset[Caller] = frozenset({"terminal", "http"})
TERMINAL: frozenset[Caller] = frozenset({"terminal"})
HOST: frozenset[Caller] = frozenset({"http"})
MODEL: frozenset[Caller] = frozenset({"model"})
MCP: frozenset[Caller] = frozenset({"mcp"})

# Said of a call rather than to the operation. A model cannot set them.
SCOPE = {
    "mind": "The mind. By default the one that the session or workspace is bound to, else main.",
    "workspace": "A folder of the project. By default the current one.",
    "session": "The host's session.",
}


@dataclass(frozen=True, slots=True)
class Done:
    """The result of an operation that has only something to say."""

    text: str


@dataclass
class Call:
    open_engine: Callable[[], Engine]
    mind_name: str | None = None
    workspace: str | None = None
    session: str | None = None
    progress: Progress = lambda _task, _done, _total: None
    confirm: Callable[[str, object], bool] | None = None
    """Shows a result, if given one, and asks a yes-or-no question. None when no person is there to ask."""
    has_slash: bool = True
    """Whether the user can type `/xinhu` where the call comes from."""

    @cached_property
    def engine(self) -> Engine:
        return self.open_engine()

    @cached_property
    def mind(self) -> Mind:
        return self.mind_in(self.workspace)

    def mind_in(self, workspace: str | None) -> Mind:
        from xinhu.mind import Mind

        return Mind(self.engine, self.mind_name, workspace)

    def view(self, all_workspaces: bool = False) -> View:
        view = self.mind.place(self.session).view
        return replace(view, workspace=None) if all_workspaces else view

    def way_to_approve(self, id: str) -> str:
        return f"`/xinhu approve {id}`" if self.has_slash else f"`xinhu approve {id}` in a terminal"

    def require_session(self) -> str:
        if self.session is None:
            raise InputError("This needs a `session`.")
        return self.session


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: Any
    description: str
    default: Any

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


@dataclass(frozen=True, eq=False)
class Operation:
    function: Callable[..., Any]
    callers: frozenset[Caller]
    command: str | None = None
    """Its words on the command line, where they differ from its name."""
    in_process: bool = False
    """The CLI runs it itself even when the service is up, because it asks questions or shows progress."""
    scoped: bool = True
    positional: tuple[str, ...] = ()
    """Optional parameters that the command line takes without a flag."""
    approval: dict[str, list[str]] = field(default_factory=dict)
    """Values of a tool's arguments that need the human's approval."""
    effect: Literal["reads", "adds", "changes", "reaches out"] = "adds"
    """The most that a tool may do."""

    @property
    def name(self) -> str:
        return self.function.__name__.rstrip("_")

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Each is declared as `Annotated[type, "description"]`."""
        _call, *declared = self.signature.parameters.values()
        return [Parameter(item.name, *get_args(item.annotation)[:2], default=item.default) for item in declared]  # type: ignore[misc]


OPERATIONS: dict[str, Operation] = {}


def operation[Function: Callable[..., Any]](
    callers: frozenset[Caller], **options: Any
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        declared = Operation(function, callers, **options)
        OPERATIONS[declared.name] = declared
        return function

    return register
