"""Works out which of a service's middleware is in front of each of its routes."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from graphlin.core.system.file_context import Origin
from graphlin.core.system.routes.findings import FoundRoute, Middleware, Mount, Router
from graphlin.core.system.routes.paths import ParameterStyle, join_path
from graphlin.core.system.routes.prefixes import MountChain
from graphlin.core.system.routes.rules import MiddlewareOrder
from graphlin.core.system.strings import PartialString, plain

_EXCEPT = re.compile(r"/\(*\(\?!(.*)\)\.[*+]\)*")
"""A pattern such as `/((?!api|static).*)`, for all paths but those that start in some ways."""
_OPEN_END = re.compile(r"/?(\{?/?\*\w*\}?|\(\.[*+]\)|:\w+[*+?])?$")


class ServiceMiddleware:
    """Holds the middleware that one service's files add to routers."""

    def __init__(self) -> None:
        self._added: dict[str, list[Middleware]] = {}
        self._passed: dict[str, list[Mount]] = {}
        """The calls that pass each router to a function, which may add middleware to it."""
        self._known: dict[str, list[Middleware]] = {}

    def add(self, finding: Middleware | Mount) -> None:
        if isinstance(finding, Middleware):
            self._added.setdefault(finding.router, []).append(finding)
        elif finding.is_same_router:
            self._passed.setdefault(finding.parent.innermost_key, []).append(finding)

    def guards(self, route: FoundRoute, chain: MountChain) -> Iterator[str]:
        """The guards of a route that is reached by this chain: its framework's, its routers' and then its own."""
        yield from _covering(self._on(route.framework), (*chain.prefixes, route.path))
        steps: list[tuple[Router, Mount | FoundRoute, int]] = [(each.parent, each, at) for each, at in chain.mounts]
        for router, added, depth in (*steps, (route.router, route, chain.depth)):
            for key, guards in ((router.key, ()), *router.groups):
                below = added.child if isinstance(added, Mount) else ""  # Its own middleware is the next step's.
                earlier = (each for each in self._on(key) if _is_in_order(each, added.origin))
                earlier = (each for each in earlier if not below or each.router != below)
                yield from (*guards, *_covering(earlier, (*chain.prefixes[depth:], route.path)))
            yield from added.guards

    def _on(self, key: str) -> list[Middleware]:
        """A router's middleware. What a function adds to its parameter counts as added where it is called."""
        if key not in self._known:
            own = self._known[key] = self._added.get(key, [])
            calls = self._passed.get(key, ()) if key else ()
            passed = (
                replace(each, origin=call.origin, router=call.child) for call in calls for each in self._on(call.child)
            )
            self._known[key] = list(dict.fromkeys((*own, *passed)))
        return self._known[key]


def _is_in_order(middleware: Middleware, added: Origin) -> bool:
    """Whether middleware applies to a route or mount. Their order is known only where one function adds both."""
    if middleware.applies_to is MiddlewareOrder.ALL or middleware.origin.owner != added.owner:
        return True
    own, other = (each.evidence[0].start_line or 0 for each in (middleware.origin, added))
    return own <= other if middleware.applies_to is MiddlewareOrder.LATER else own >= other


def _covering(middleware: Iterable[Middleware], pieces: tuple[PartialString, ...]) -> Iterator[str]:
    """The guards of the middleware that covers the path which these pieces make."""
    for each in middleware:
        path = join_path([*map(plain, pieces)], ParameterStyle.ANY) if each.paths or each.excluded else ""
        is_excluded = any(_covers(plain(pattern), path) for pattern in each.excluded)
        if not is_excluded and (not each.paths or any(_covers(plain(pattern), path) for pattern in each.paths)):
            yield from each.guards


def _covers(pattern: str, path: str) -> bool:
    if found := _EXCEPT.fullmatch(pattern):
        return not path[1:].startswith(tuple(filter(None, found[1].replace("\\", "").split("|"))))
    prefix = join_path([_OPEN_END.sub("", pattern, count=1)], ParameterStyle.ANY).rstrip("/")
    return f"{path}/".startswith(f"{prefix}/")
