"""Works out which services run each module, from their folders and from what they import."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from posixpath import basename, dirname

from graphlin.core.link.file_links import FileUses
from graphlin.core.link.nodes import folders_of
from graphlin.core.system.deployment.rules import DeploymentNames
from graphlin.core.system.membership import home_of, homes_of, is_within, may_serve
from graphlin.core.system.packs.rules import RuleSet, matches
from graphlin.core.system.parts import Part
from graphlin.model.graph import Kind
from graphlin.model.ids import NodeId


def assign_modules(
    parts: Sequence[Part],
    modules: Sequence[str],
    task_files: Sequence[str],
    links: Mapping[str, FileUses],
    rules: RuleSet,
) -> dict[str, tuple[Part, ...]]:
    """Map each module to the services that run it: by folder or, where services share one, by what each imports."""
    if all(part.folder is None for part in parts):
        return {}
    running = _Assignment(parts, modules, task_files, links, rules).running
    runners = {path: tuple(each for each in parts if path in running.get(each, ())) for path in modules}
    return {path: found for path, found in runners.items() if found}


def unimported_modules(runners: Mapping[str, Sequence[Part]], links: Mapping[str, FileUses]) -> frozenset[str]:
    """Where processes share a folder, list the modules that one of them has though nothing imports or starts them."""
    folders = Counter(part.folder for part in {part for found in runners.values() for part in found})
    own = [path for path, (part, *others) in runners.items() if not others and folders[part.folder] > 1]
    imported = {target for path in runners if path in links for target in links[path].imports} if own else set()
    return frozenset(
        path
        for path in own
        if imported.isdisjoint((f"module:{path}", f"folder:{dirname(path)}")) and path not in runners[path][0].entries
    )


class _Assignment:
    """Gives each part its modules, starting with the innermost folders."""

    def __init__(
        self,
        parts: Sequence[Part],
        modules: Sequence[str],
        task_files: Sequence[str],
        links: Mapping[str, FileUses],
        rules: RuleSet,
    ) -> None:
        self._parts, self._links, self._rules, self._names = parts, links, rules, rules.joined(DeploymentNames)
        self._homes, self._task_files = homes_of(parts), task_files
        self._home_of = {path: home_of(path, self._homes) for path in modules}
        self._by_folder: dict[str, list[str]] = {}
        for path in modules:
            self._by_folder.setdefault(dirname(path), []).append(path)
        self.running: dict[Part, set[str]] = {}
        self._taken: set[str] = set()
        """What an inner folder's program runs. It is an outer one's too only if that imports it."""
        for home, sharing in sorted(self._homes.items(), reverse=True):
            own = self._own(home, sharing[0])
            self.running |= self._divided(own, home, sharing) if sharing[1:] else {sharing[0]: self._reach(own, home)}
            loaded = self._reach(self._of_private_libraries(home, sharing), home)
            for part in sharing:
                self.running[part] |= loaded
                self._taken |= self.running[part]
        self._add_unimported([path for path in modules if path not in self._taken and self._home_of[path] is None])

    def _own(self, home: str, part: Part) -> set[str]:
        foreign = tuple(f"{folder}/" for folder in part.inner_projects)
        own = (path for path, its in self._home_of.items() if its == home and path not in self._taken)
        return {path for path in own if not path.startswith(foreign)}

    def _reach(self, starts: Iterable[str], home: str, *known: Container[str]) -> set[str]:
        """Follow the imports of a program in the folder `home`, but not into the `known` modules."""
        found = {path for path in starts if path in self._home_of}
        pending = list(found)
        for path in pending:
            for other in self._imported(path):
                # Importing from another service's own folder borrows its types; it does not run that service.
                is_new = other in self._home_of and other not in found and is_within(home, self._home_of[other])
                if is_new and not any(other in each for each in known):
                    found.add(other)
                    pending.append(other)
        return found

    def _imported(self, path: str) -> list[str]:
        targets = self._links[path].imports if path in self._links else ()
        imported = [each for target in targets for each in _paths(target, self._by_folder)]
        return imported + self._by_folder[dirname(path)] if path.endswith(self._names.folder_packages) else imported

    def _divided(self, own: set[str], home: str, sharing: Sequence[Part]) -> dict[Part, set[str]]:
        """Divide a folder's modules among the processes that share it."""
        names, apart = self._names, _subcommands(sharing, own)
        common = [path for path in own if matches(f"/{path}", names.shared_modules)]
        rest = own.difference(*(part.entries for part in sharing))
        running = {
            part: self._reach((*part.entries, *common), home, apart[part]) if part.entries else self._reach(rest, home)
            for part in sharing
        }
        workers = [part for part in sharing if part.is_worker and part.entries]
        if len(workers) == 1:  # It may load its tasks by listing their folder.
            tasks = (path for path in own if not {*names.task_folders}.isdisjoint(path.removeprefix(home).split("/")))
            running[workers[0]] |= self._reach(tasks, home, apart[workers[0]])
        # Some worker must run each task, however it comes to load the task's module.
        unclaimed = own.intersection(self._task_files).difference(*(running[part] for part in workers))
        for part in workers:
            running[part] |= self._reach(unclaimed, home, apart[part])
        # Frameworks load code that nothing imports. It goes to the service that it lies beside, else to the server.
        ranks = {part: (part.doubtful, not may_serve(part, self._rules), not part.ports) for part in sharing}
        for path in sorted(own.difference(*(running[part] for part in sharing if part.entries))):
            owner = min(sharing, key=lambda it: (not _lies_beside(path, it), path in apart[it], ranks[it]))
            if path not in running[owner]:
                running[owner] |= self._reach([path], home, running[owner], apart[owner])
        return running

    def _of_private_libraries(self, home: str, sharing: Sequence[Part]) -> list[str]:
        """The modules of the libraries that no other folder's service is built with."""
        others = {each for part in self._parts if part.folder != home for each in part.libraries}
        private = {each for part in sharing for each in part.libraries}.difference(others, self._homes)
        return [path for path in self._home_of if not private.isdisjoint(folders_of(path))] if private else []

    def _add_unimported(self, unused: Sequence[str]) -> None:
        """Give what nothing imports of a shared package to the programs in which a framework finds it."""
        views: dict[str, list[str]] = {}
        for path in (each for each in unused if matches(each, self._names.loaded_views)):
            views.setdefault(re.split(r"/(?:pages|layouts|components|routes)/", path)[0], []).append(path)
        for part, running in self.running.items():
            if part.kind is Kind.SERVICE and part.technology and (libraries := {*part.libraries}):
                running.update(path for path in unused if not libraries.isdisjoint(folders_of(path)))
            for package, paths in views.items():
                if any(
                    path.startswith(f"{package}/") and path.endswith(self._names.component_suffixes) for path in running
                ):
                    running |= self._reach(paths, part.folder or "", running)


def _subcommands(sharing: Sequence[Part], modules: Collection[str]) -> dict[Part, set[str]]:
    """Where one program runs as `app web` and `app worker`, map each service to the modules named after the others."""
    alike = [part for part in sharing if part.entries == sharing[0].entries]
    words = {part: {*part.command.replace("-", "_").split()} for part in alike}
    common = set.intersection(*words.values())
    named: dict[str, dict[Part, set[str]]] = {}
    for path in modules if len(alike) > 1 else ():
        for place in (path.rpartition(".")[0], *folders_of(path)):
            word = basename(place).replace("-", "_")
            for part in (part for part in alike if word in words[part] and word not in common):
                named.setdefault(dirname(place), {}).setdefault(part, set()).add(path)
    own = next((named[parent] for parent in sorted(named) if len(named[parent]) == len(alike)), {})
    return {part: set().union(*own.values()) - own[part] if part in own else set() for part in sharing}


def _lies_beside(path: str, part: Part) -> bool:
    """Whether a file is in the folder of the part's own entry point, where that is one like `cmd/web`."""
    homes = map(dirname, part.entries)
    return any(basename(dirname(home)) in ("cmd", "bin") and home in folders_of(path) for home in homes)


def _paths(target: NodeId, by_folder: Mapping[str, list[str]]) -> Sequence[str]:
    kind, _, path = target.partition(":")
    return (path,) if kind == "module" else by_folder.get(path, ()) if kind == "folder" else ()
