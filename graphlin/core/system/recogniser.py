"""One kind of thing that the system view knows, such as routes or tables."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from attrs import frozen

from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.system_context import SystemContext

Finding = TypeVar("Finding")


@frozen
class Recogniser(Generic[Finding]):
    find: Callable[[FileContext], Iterable[Finding]]
    """Runs when a file is linked. Findings are plain, hashable values that hold none of the evaluator's."""
    draw: Callable[[Sequence[Finding], SystemContext, Drawing], None]
    """Runs over all files' findings, in order of path, when any of them or the deployment has changed."""
