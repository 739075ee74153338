"""The interface of a recogniser, which finds one kind of thing for the system view, such as routes or tables."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from attrs import frozen

from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.system_context import SystemContext

Finding = TypeVar("Finding")


@frozen
class Recogniser(Generic[Finding]):
    """Two steps: find what each file says by itself, then draw all files' findings against the deployment."""

    find: Callable[[FileContext], Iterable[Finding]]
    """Gives one file's findings when it is linked. They are hashable, and hold none of the evaluator's values."""
    draw: Callable[[Sequence[Finding], SystemContext, Drawing], None]
    """Turns all files' findings, in order of path, into nodes and edges. It runs again whenever they change."""
