"""Works out the ways from the top down to an entry point that is declared within others, such as a subcommand."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from graphlin.core.limits import Limit
from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString

WAYS = Limit(200, "ways to one page or command")
LEVELS = Limit(50, "pages or commands, one within another")


class Nested(Struct, frozen=True):
    """A finding that one page or command lies within another. Both are named by keys that hold across files."""

    origin: Origin
    parent: str
    child: str
    name: PartialString = ()
    """The name that the parent gives it in place of its own."""


class Nesting:
    """An index of what lies within what."""

    def __init__(self, links: Iterable[Nested]) -> None:
        self.above: defaultdict[str, list[Nested]] = defaultdict(list)
        self.below: defaultdict[str, list[str]] = defaultdict(list)
        for link in links:
            self.above[link.child].append(link)
            self.below[link.parent].append(link.child)
        self._ways: dict[str, tuple[tuple[Nested, ...], ...]] = {}
        self._open: set[str] = set()

    def ways(self, key: str, path: str) -> tuple[tuple[Nested, ...], ...]:
        """Each chain of links that leads down to a key, outermost first. A key with no parent has one empty chain."""
        if key not in self._ways and LEVELS.allows(len(self._open), path):
            self._open.add(key)
            links = [link for link in self.above[key] if link.parent not in self._open]
            found = ((*way, link) for link in links for way in self.ways(link.parent, path))
            self._ways[key] = WAYS.cut(found, path) or ((),)
            self._open.remove(key)
        return self._ways.get(key, ((),))
