"""Works out which of the services that share a module run each of its functions."""

import re
from collections.abc import Collection, Container, Mapping, Sequence
from functools import cached_property
from posixpath import dirname

from graphlin.core.facts.file import FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link.file_links import FileUses, any_method, naming_key, writer_key
from graphlin.core.link.nodes import folders_of
from graphlin.core.system.deployment.rules import DeploymentNames
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.parts import Part
from graphlin.model.ids import NodeId

CALLERS = Limit(20_000, "callers of one function that services share")
_FEW, _MANY = 3, 30
"""A method's name with few callers is its own. One with many unresolved calls, such as `filter`, is a library's too."""


def may_serve(part: Part, rules: RuleSet) -> bool:
    """Whether a part may answer requests. A worker or a one-off job shares a server's code, but answers none."""
    jobs = rules.joined(DeploymentNames).job_commands
    return part.serves and not any(matches(word, jobs) for word in re.findall(r"\w+", part.command))


class Membership:
    """Answers which services run a file, or reach a function of a module that several of them share."""

    def __init__(
        self,
        parts: Sequence[Part],
        modules: Mapping[str, tuple[Part, ...]],
        links: Mapping[str, FileUses],
        files: Mapping[str, FileFacts],
        tasks: Container[NodeId],
        handlers: Collection[NodeId],
        unimported: Container[str],
        rules: RuleSet,
    ) -> None:
        self._files, self._tasks, self._handlers = files, tasks, handlers
        self._unimported, self._serving_files = unimported, {_path_of(each) for each in handlers}
        self._servers = {part for part in parts if may_serve(part, rules)}
        self.modules = modules
        self.unreached: set[NodeId] = set()
        """The shared functions that were asked about, and that no service's code was seen to reach."""
        self.consulted: set[NodeId] = set()
        """The functions whose callers an answer relied on, so that a change to those means drawing again."""
        self._homes = homes_of(parts)
        self._links = links
        self._reaching: dict[NodeId, tuple[Part, ...]] = {}

    def of_file(self, path: str) -> Sequence[Part]:
        if path in self.modules:
            return self.modules[path]
        home = home_of(path, self._homes)
        return () if home is None else self._homes[home]

    def reaching(self, path: str, owner: NodeId) -> Sequence[Part]:
        """Of the services that share the module at `path`, find those whose code reaches its function `owner`."""
        sharing = self.modules.get(path, ())
        if len(sharing) < 2:
            return sharing
        if owner not in self._reaching:
            found = self._search(path, owner, sharing)
            self.unreached.update((owner,) if found is None else ())
            self._reaching[owner] = (
                self._starting(owner, sharing) if found is None else tuple(part for part in sharing if part in found)
            )
        return self._reaching[owner]

    def _search(self, path: str, owner: NodeId, sharing: Sequence[Part]) -> set[Part] | None:
        """Follow a function's callers to the services that they start in. Give None if they lead nowhere."""
        found, likely = set[Part](), set[Part]()
        pending, seen, is_explained = [(owner, False)], {owner}, False
        for function, is_guessed in pending:
            runners = self.modules.get(_path_of(function), ())
            is_shared = len(runners) > 1
            callers = self._users_of(function) if is_shared and CALLERS.allows(len(pending), path) else []
            if workers := [part for part in runners if function in self._tasks and part.is_worker]:
                found.update(workers)
                continue
            if any(self._is_other_subcommand(function, each, runners) for each in callers):
                is_explained = True
                continue
            if function in self._handlers and not self._servers.isdisjoint(runners):
                found.update(self._servers.intersection(runners))
            elif not callers and is_shared and (callers := self._callers_of(naming_key(function))):
                pass  # Only now does a table that holds it count, or code that returns it.
            elif not callers and is_shared and (callers := self._possible_callers(function, runners)):
                is_guessed = True
                likely.update(self._starting(owner, sharing))
            elif not callers and not self._is_unused(function, runners):
                # A guess shows little if it ends in shared code that nothing calls, or in a file that nothing imports.
                is_weak = is_guessed and (is_shared or self._is_loose(_path_of(function)))
                (likely if is_weak else found).update(self._starting(function, runners))
            pending += [(caller, is_guessed) for caller in dict.fromkeys(callers) if caller not in seen]
            seen.update(callers)
            if found.issuperset(sharing):
                break
        return found.intersection(sharing) or likely.intersection(sharing) or (set() if is_explained else None)

    def _is_loose(self, path: str) -> bool:
        return path in self._unimported and path not in self._serving_files

    def _is_other_subcommand(self, function: NodeId, caller: NodeId, runners: Sequence[Part]) -> bool:
        """Whether a shared `main` calls `check.run` as it does the services' own `web.run` and `worker.run`."""
        main, key = _path_of(caller), function.partition("#")[2]
        if sum(main in part.entries for part in runners) < 2:
            return False
        siblings = (path for path, its in self.modules.items() if len(its) == 1 and dirname(path) == dirname(main))
        called = (path for path in siblings if caller in self._callers_of(NodeId(f"function:{path}#{key}")))
        return len({self.modules[path] for path in called}) > 1

    def _users_of(self, function: NodeId) -> list[NodeId]:
        """List a function's callers. A callback counts for the function that wrote it, not for a shared wrapper."""
        for writer in self._writers_of(function):
            if "#" in writer and (writer in self._handlers or any("#" in each for each in self._callers_of(writer))):
                return [writer]
        return self._callers_of(function)

    def _writers_of(self, function: NodeId) -> list[NodeId]:
        """The code around an anonymous function, or nothing for any other."""
        return self._callers_of(writer_key(function))

    def _possible_callers(self, function: NodeId, runners: Sequence[Part]) -> list[NodeId]:
        """For a method with no known caller, list the code that calls one of its name, as through a base class.

        Where many do, as for `parse`, those count that call another method of its class too.
        """
        if not function.startswith("function:") or "." not in function.partition("#")[2].partition("(")[0]:
            return []
        if self._writers_of(function):
            return []
        callers = (each for each in self._callers_by_name(any_method(function)) if each != function)
        found = {each: None for each in callers if not {*runners}.isdisjoint(self.modules.get(_path_of(each), ()))}
        if len(found) <= _FEW:
            return [*found]
        familiar = self._callers_of_siblings(function)
        return [each for each in found if each in familiar] or ([] if self._is_common(function) else [*found])

    def _is_common(self, method: NodeId) -> bool:
        return len(self._callers_of(any_method(method))) > _MANY

    def _callers_of_siblings(self, method: NodeId) -> set[NodeId]:
        """The code in other files that calls a method with the name of another in this one's class."""
        path, cls = _path_of(method), method.partition("#")[2].partition("(")[0].rpartition(".")[0]
        self.consulted.add(NodeId(f"module:{path}"))
        names = {any_method(each.key) for each in self._files[path].definitions if each.key.startswith(f"{cls}.")}
        telling = (
            name for name in names - {any_method(method)} if not (name.startswith(".<") or self._is_common(name))
        )
        return {each for name in telling for each in self._callers_by_name(name) if _path_of(each) != path}

    def _starting(self, code: NodeId, runners: Sequence[Part]) -> tuple[Part, ...]:
        """Choose who runs code that nothing calls. A scheduler does not, nor a process that is just one command."""
        is_top_level, path = code.startswith("module:"), _path_of(code)
        may_run = (
            part
            for part in runners
            if not part.is_scheduler and (is_top_level or part.serves or part.is_worker or path in part.entries)
        )
        return tuple(may_run) or tuple(runners)

    def is_called_by(self, runner: Part, function: NodeId) -> bool:
        paths = (_path_of(each) for each in self._callers_of(function))
        return any(runner in self.modules.get(path, ()) for path in paths)

    def _is_unused(self, function: NodeId, runners: Sequence[Part]) -> bool:
        """Whether a shared function that nothing calls is dead code, and not one that a framework may call."""
        kind, _, place = function.partition(":")
        path, _, key = place.partition("#")
        is_imported = all(
            path not in part.entries and (part.entries or not is_within(path, part.folder)) for part in runners
        )
        if kind != "function" or len(runners) < 2 or not is_imported or not key.isidentifier() or key == "init":
            return False
        return not self._writers_of(function) and not any(
            each.key == key and each.decorators for each in self._files[path].definitions
        )

    def _callers_of(self, function: NodeId) -> list[NodeId]:
        self.consulted.add(function)
        return self._callers.get(function, [])

    @cached_property
    def _callers(self) -> dict[NodeId, list[NodeId]]:
        callers: dict[NodeId, list[NodeId]] = {}
        for path in self.modules:
            for caller, callee in self._links[path].calls() if path in self._links else ():
                callers.setdefault(callee, []).append(caller)
        return callers

    def _callers_by_name(self, name: NodeId) -> list[NodeId]:
        """The code that calls any method of a name, whether or not the call was resolved."""
        return self._callers_of(name) + [each for it in self._methods.get(name, ()) for each in self._callers[it]]

    @cached_property
    def _methods(self) -> dict[NodeId, list[NodeId]]:
        methods: dict[NodeId, list[NodeId]] = {}
        for callee in (each for each in self._callers if "." in each.partition("#")[2] and each[0] != "<"):
            methods.setdefault(any_method(callee), []).append(callee)
        return methods


def _path_of(code: NodeId) -> str:
    return code.partition(":")[2].partition("#")[0]


def homes_of(parts: Sequence[Part]) -> dict[str, list[Part]]:
    """The services whose code lies in each folder."""
    homes: dict[str, list[Part]] = {}
    for part in parts:
        if part.folder is not None:
            homes.setdefault(part.folder, []).append(part)
    return homes


def home_of(path: str, homes: Mapping[str, object]) -> str | None:
    """The innermost of the folders that holds a path."""
    return next((folder for folder in (*folders_of(path), "") if folder in homes), None)


def is_within(folder: str, outer: str | None) -> bool:
    return not outer or f"{folder}/".startswith(f"{outer}/")
