"""One kind of thing that the system view knows, such as routes or tables."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from attrs import frozen

from graphlin.core.system.drawing import Drawing
from graphlin.core.system.scene import Scene
from graphlin.core.system.world import World

Finding = TypeVar("Finding")


@frozen
class Aspect(Generic[Finding]):
    find: Callable[[Scene], Iterable[Finding]]
    """Runs when a file is linked. Findings are plain, hashable values that hold none of the evaluator's."""
    draw: Callable[[Sequence[Finding], World, Drawing], None]
    """Runs over all files' findings, in order of path, when any of them or the deployment has changed."""
