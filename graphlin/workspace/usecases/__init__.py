"""Every question and action, each declared with the types of its parameters and its answer. `table` lists them all.

A command that only talks to the daemon imports these modules too. So they name `WorkspaceView` and `Workspace` for the
type checker alone, which saves that command 200 ms, and a handler imports what else is slow when it runs.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

from attrs import frozen

if TYPE_CHECKING:
    from graphlin.workspace.view import WorkspaceView
    from graphlin.workspace.workspace import Workspace

P = TypeVar("P")
A = TypeVar("A")
View: TypeAlias = "WorkspaceView"


@frozen
class Question(Generic[P, A]):
    """A use case that reads one revision of the map. It changes nothing, since it may run twice for one answer."""

    name: str
    params: type[P]
    answer: type[A]
    handler: Callable[[View, P], A]

    def run(self, workspace: "Workspace", params: P) -> A:
        return workspace.read(lambda view: self.handler(view, params))


@frozen
class Action(Generic[P, A]):
    """A use case that changes something. It runs while no other thread may write, unless it takes its own locks."""

    name: str
    params: type[P]
    answer: type[A]
    handler: Callable[["Workspace", P], A]
    takes_own_locks: bool = False
    may_scan: bool = True
    """If not, it also runs in a folder that the user has yet to let Graphlin scan."""

    def run(self, workspace: "Workspace", params: P) -> A:
        guarded = workspace.with_repair if self.takes_own_locks else workspace.write
        return guarded(lambda: self.handler(workspace, params))


@frozen
class NoParams:
    """The parameters of a question that takes none."""


@frozen
class PathParams:
    """The file or folder that a question is about. An empty path means the whole project."""

    path: str = ""
