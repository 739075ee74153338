"""Which services run which code."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from posixpath import dirname

from graphlin.core.link.edges import FileLinks
from graphlin.core.link.nodes import folders_of
from graphlin.core.system.parts import Part
from graphlin.model.graph import Relation
from graphlin.model.ids import NodeId

MAX_CALLERS = 2000


def assign_modules(
    parts: Sequence[Part], modules: Sequence[str], links: Mapping[str, FileLinks]
) -> dict[str, tuple[Part, ...]]:
    """A service runs its folder, or what its entry points import where it shares one, and the shared code beyond."""
    homes = _homes(parts)
    if not homes:
        return {}
    home_of = {path: _home(path, homes) for path in modules}
    by_folder: dict[str, list[str]] = {}
    for path in modules:
        by_folder.setdefault(dirname(path), []).append(path)

    def reach(starts: Iterable[str], home: str) -> set[str]:
        found = {path for path in starts if path in home_of}
        pending = list(found)
        for path in pending:
            imported = (
                [each for target in links[path].targets for each in _paths(target, by_folder)] if path in links else []
            )
            for other in (*imported, *(by_folder[dirname(path)] if path.endswith(".go") else ())):
                # Importing from another service's own folder borrows its types; it does not run that service.
                if other in home_of and other not in found and _is_within(home, home_of[other]):
                    found.add(other)
                    pending.append(other)
        return found

    running: dict[Part, set[str]] = {}
    for home, sharing in homes.items():
        own = {path for path in modules if home_of[path] == home}
        for part in sharing:
            running[part] = reach(part.entries, home) if len(sharing) > 1 else set()
        rest = own.difference(*(running[part] for part in sharing))
        for part in sharing:
            if len(sharing) == 1 or not part.entries:
                running[part] = reach(own.difference(*(other.entries for other in sharing if other is not part)), home)
        if all(part.entries for part in sharing):
            # Frameworks load code that nothing imports. It goes to the service that answers requests.
            server = min(sharing, key=lambda part: (part.doubtful, not part.may_serve, not part.ports))
            running[server] |= reach(rest, home)
    return {
        path: runners for path in modules if (runners := tuple(each for each in parts if path in running.get(each, ())))
    }


class Membership:
    def __init__(
        self, parts: Sequence[Part], modules: Mapping[str, tuple[Part, ...]], links: Mapping[str, FileLinks]
    ) -> None:
        self.modules = modules
        self._homes = _homes(parts)
        self._links = links
        self._reaching: dict[NodeId, tuple[Part, ...]] = {}

    @property
    def used_calls(self) -> bool:
        """Whether any answer so far depends on who calls whom."""
        return bool(self._reaching)

    def of_file(self, path: str) -> Sequence[Part]:
        if path in self.modules:
            return self.modules[path]
        home = _home(path, self._homes)
        return () if home is None else self._homes[home]

    def reaching(self, path: str, owner: NodeId) -> Sequence[Part]:
        """Of the services that share a module, those whose own code leads to this function of it."""
        sharing = self.modules.get(path, ())
        if len(sharing) < 2:
            return sharing
        if owner not in self._reaching:
            found: set[Part] = set()
            pending, seen = [owner], {owner}
            for function in pending:
                runners = self.modules.get(function.partition(":")[2].partition("#")[0], ())
                callers = self._callers.get(function, []) if len(runners) > 1 and len(pending) < MAX_CALLERS else []
                found.update(() if callers else runners)
                pending += [caller for caller in callers if caller not in seen]
                seen.update(callers)
            self._reaching[owner] = tuple(part for part in sharing if part in found) or sharing
        return self._reaching[owner]

    @cached_property
    def _callers(self) -> dict[NodeId, list[NodeId]]:
        callers: dict[NodeId, list[NodeId]] = {}
        for path in self.modules:
            for edge in self._links[path].claims.edges if path in self._links else ():
                if edge.relation is Relation.CALLS and edge.source != edge.target:
                    callers.setdefault(edge.target, []).append(edge.source)
        return callers


def _homes(parts: Sequence[Part]) -> dict[str, list[Part]]:
    homes: dict[str, list[Part]] = {}
    for part in parts:
        if part.folder is not None:
            homes.setdefault(part.folder, []).append(part)
    return homes


def _home(path: str, homes: Mapping[str, object]) -> str | None:
    return next((folder for folder in (*folders_of(path), "") if folder in homes), None)


def _is_within(folder: str, outer: str | None) -> bool:
    return not outer or f"{folder}/".startswith(f"{outer}/")


def _paths(target: NodeId, by_folder: Mapping[str, list[str]]) -> Sequence[str]:
    kind, _, path = target.partition(":")
    return (path,) if kind == "module" else by_folder.get(path, ()) if kind == "folder" else ()
