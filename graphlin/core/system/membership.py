"""Works out which services run which code."""

import re
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property
from posixpath import basename, dirname

from graphlin.core.facts.file import FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link.edges import FileUses, any_method
from graphlin.core.link.nodes import folders_of
from graphlin.core.system.deployment.rules import DeploymentNames
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.parts import Part
from graphlin.model.graph import Kind
from graphlin.model.ids import NodeId

CALLERS = Limit(20_000, "callers of one function that services share")


def may_serve(part: Part, rules: RuleSet) -> bool:
    """Whether a part may answer requests. A worker or a one-off job shares a server's code, but answers none."""
    jobs = rules.joined(DeploymentNames).job_commands
    return part.serves and not any(matches(word, jobs) for word in re.findall(r"\w+", part.command))


def assign_modules(
    parts: Sequence[Part], modules: Sequence[str], links: Mapping[str, FileUses], rules: RuleSet
) -> dict[str, tuple[Part, ...]]:
    """Map each module to the services that run it: by folder or, where services share one, by what each imports."""
    homes = _homes(parts)
    if not homes:
        return {}
    names = rules.joined(DeploymentNames)
    packaged = names.folder_packages
    home_of = {path: _home(path, homes) for path in modules}
    by_folder: dict[str, list[str]] = {}
    for path in modules:
        by_folder.setdefault(dirname(path), []).append(path)

    libraries = {library for part in parts for library in part.libraries}
    users = {library: {part.folder for part in parts if library in part.libraries} for library in libraries}

    def reach(starts: Iterable[str], home: str, *known: Container[str]) -> set[str]:
        found = {path for path in starts if path in home_of}
        pending = list(found)
        for path in pending:
            targets = links[path].imports if path in links else ()
            imported = [each for target in targets for each in _paths(target, by_folder)]
            for other in (*imported, *(by_folder[dirname(path)] if path.endswith(packaged) else ())):
                # Importing from another service's own folder borrows its types; it does not run that service.
                is_new = other in home_of and other not in found and _is_within(home, home_of[other])
                if is_new and not any(other in each for each in known):
                    found.add(other)
                    pending.append(other)
        return found

    # What an inner folder's program imports is an outer one's too only if that imports it.
    borrowed: set[str] = set()
    ranks = {part: (part.doubtful, not may_serve(part, rules), not part.ports) for part in parts}
    running: dict[Part, set[str]] = {}
    for home, sharing in sorted(homes.items(), reverse=True):
        own = {path for path in modules if home_of[path] == home and path not in borrowed}
        if foreign := tuple(f"{folder}/" for folder in sharing[0].inner_projects):
            own = {path for path in own if not path.startswith(foreign)}
        common = [path for path in own if matches(f"/{path}", names.shared_modules)] if len(sharing) > 1 else []
        apart = _subcommands(sharing, own)
        for part in sharing:
            starts = own if len(sharing) == 1 else (*part.entries, *common) if part.entries else ()
            running[part] = reach(starts, home, apart.get(part, ()))
        entries = {path for part in sharing for path in part.entries}
        for part in (part for part in sharing if len(sharing) > 1 and not part.entries):
            running[part] = reach(own - entries, home)
        workers = [part for part in sharing if part.is_worker and part.entries]
        if len(workers) == 1 and len(sharing) > 1:  # It may load its tasks by listing their folder.
            tasks = (path for path in own if not {*names.task_folders}.isdisjoint(path.removeprefix(home).split("/")))
            running[workers[0]] |= reach(tasks, home, apart.get(workers[0], ()))
        # Frameworks load code that nothing imports. It goes to the service that it lies beside, else to the server.
        for path in sorted(own.difference(*(running[part] for part in sharing if part.entries or len(sharing) == 1))):
            owner = min(sharing, key=lambda it: (not _lies_beside(path, it), path in apart.get(it, ()), ranks[it]))
            running[owner] |= (
                set() if path in running[owner] else reach([path], home, running[owner], apart.get(owner, ()))
            )
        # The same goes for a library that no other service has.
        private = {each for part in sharing for each in part.libraries if users[each] == {home} and each not in homes}
        loaded = reach((path for path in modules if private and not private.isdisjoint(folders_of(path))), home)
        for part in sharing:
            running[part] |= loaded
            borrowed.update(running[part])
    # What nothing imports of a shared library is found by a framework, in each server that it is built into.
    unused = [path for path in modules if libraries and path not in borrowed and home_of[path] is None]
    for part in (part for part in parts if part.kind is Kind.SERVICE and part.technology and part.libraries):
        running[part].update(path for path in unused if not {*part.libraries}.isdisjoint(folders_of(path)))
    runners = {path: tuple(each for each in parts if path in running.get(each, ())) for path in modules}
    return {path: found for path, found in runners.items() if found}


class Membership:
    """Answers which services run a file, or reach a function of a module that several of them share."""

    def __init__(
        self,
        parts: Sequence[Part],
        modules: Mapping[str, tuple[Part, ...]],
        links: Mapping[str, FileUses],
        files: Mapping[str, FileFacts],
        tasks: Container[NodeId],
        handlers: Container[NodeId],
        rules: RuleSet,
    ) -> None:
        self._files, self._tasks, self._handlers = files, tasks, handlers
        self._servers = {part for part in parts if may_serve(part, rules)}
        self.modules = modules
        self.unreached: set[NodeId] = set()
        """The shared functions that were asked about, and that no service's code was seen to reach."""
        self.consulted: set[NodeId] = set()
        """The functions whose callers an answer relied on, so that a change to those means drawing again."""
        self._homes = _homes(parts)
        self._links = links
        self._reaching: dict[NodeId, tuple[Part, ...]] = {}

    def of_file(self, path: str) -> Sequence[Part]:
        if path in self.modules:
            return self.modules[path]
        home = _home(path, self._homes)
        return () if home is None else self._homes[home]

    def reaching(self, path: str, owner: NodeId) -> Sequence[Part]:
        """Of the services that share the module at `path`, find those whose code reaches its function `owner`."""
        sharing = self.modules.get(path, ())
        if len(sharing) < 2:
            return sharing
        if owner not in self._reaching:
            found: set[Part] = set()
            pending, seen, is_guessed = [owner], {owner}, False
            for function in pending:
                runners = self.modules.get(_path_of(function), ())
                callers = self._users_of(function) if len(runners) > 1 and CALLERS.allows(len(pending), path) else []
                if workers := [part for part in runners if function in self._tasks and part.is_worker]:
                    found.update(workers)
                    continue
                if function in self._handlers and not self._servers.isdisjoint(runners):
                    found.update(self._servers.intersection(runners))
                elif not callers and len(runners) > 1 and (callers := self._possible_callers(function, runners)):
                    is_guessed = True
                elif not callers and not self._is_unused(function, runners):
                    found.update(self._starting(function, runners))
                pending += [caller for caller in callers if caller not in seen]
                seen.update(callers)
                if found.issuperset(sharing):
                    break
            self._reaching[owner] = tuple(part for part in sharing if part in found) or self._starting(owner, sharing)
            self.unreached.update(() if found or is_guessed else (owner,))
        return self._reaching[owner]

    def _users_of(self, function: NodeId) -> list[NodeId]:
        """List a function's callers. A callback counts for the function that wrote it, not for a shared wrapper."""
        outer, is_callback, _ = function.rpartition(".<lambda")
        writer = NodeId(outer)
        if is_callback and (writer in self._handlers or any("#" in each for each in self._callers_of(writer))):
            return [writer]
        return self._callers_of(function)

    def _possible_callers(self, function: NodeId, runners: Sequence[Part]) -> list[NodeId]:
        """For a method with no known caller, list the code that calls one of its name, as through a base class."""
        if not function.startswith("function:") or "." not in function.partition("#")[2].partition("(")[0]:
            return []
        callers = (each for each in self._callers_of(any_method(function)) if each != function)
        return [each for each in callers if not {*runners}.isdisjoint(self.modules.get(_path_of(each), ()))]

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
            path not in part.entries and (part.entries or not _is_within(path, part.folder)) for part in runners
        )
        if kind != "function" or len(runners) < 2 or not is_imported or not key.isidentifier() or key == "init":
            return False
        return not any(each.key == key and each.decorators for each in self._files[path].definitions)

    def _callers_of(self, function: NodeId) -> list[NodeId]:
        self.consulted.add(function)
        return self._callers.get(function, [])

    @cached_property
    def _callers(self) -> dict[NodeId, list[NodeId]]:
        callers: dict[NodeId, list[NodeId]] = {}
        for path in self.modules:
            for caller, callee in self._links[path].calls() if path in self._links else ():
                callers.setdefault(callee, []).append(caller)
        for callee in [each for each in callers if "." in each.partition("#")[2]]:
            callers.setdefault(any_method(callee), []).extend(callers[callee])
        return callers


def _path_of(code: NodeId) -> str:
    return code.partition(":")[2].partition("#")[0]


def _homes(parts: Sequence[Part]) -> dict[str, list[Part]]:
    """The services whose code lies in each folder."""
    homes: dict[str, list[Part]] = {}
    for part in parts:
        if part.folder is not None:
            homes.setdefault(part.folder, []).append(part)
    return homes


def _home(path: str, homes: Mapping[str, object]) -> str | None:
    return next((folder for folder in (*folders_of(path), "") if folder in homes), None)


def _subcommands(sharing: Sequence[Part], modules: Collection[str]) -> dict[Part, set[str]]:
    """Where one program runs as `app web` and `app worker`, map each service to the modules named after the others."""
    alike = [part for part in sharing if part.entries == sharing[0].entries]
    words = {part: {*part.command.split()} for part in alike}
    common = set.intersection(*words.values())
    named: dict[str, dict[Part, set[str]]] = {}
    for path in modules if len(alike) > 1 else ():
        for place in (path.rpartition(".")[0], *folders_of(path)):
            for part in (part for part in alike if basename(place) in words[part] and basename(place) not in common):
                named.setdefault(dirname(place), {}).setdefault(part, set()).add(path)
    own = next((named[parent] for parent in sorted(named) if len(named[parent]) == len(alike)), {})
    return {part: set().union(*own.values()) - paths for part, paths in own.items()}


def _lies_beside(path: str, part: Part) -> bool:
    """Whether a file is in the folder of the part's own entry point, where that is one like `cmd/web`."""
    homes = map(dirname, part.entries)
    return any(basename(dirname(home)) in ("cmd", "bin") and home in folders_of(path) for home in homes)


def _is_within(folder: str, outer: str | None) -> bool:
    return not outer or f"{folder}/".startswith(f"{outer}/")


def _paths(target: NodeId, by_folder: Mapping[str, list[str]]) -> Sequence[str]:
    kind, _, path = target.partition(":")
    return (path,) if kind == "module" else by_folder.get(path, ()) if kind == "folder" else ()
