"""Keeps the project's claims in step with its files, relinking only what an edit could affect."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

from attrs import frozen

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.changes import FactsComparison
from graphlin.core.link.dependents import Dependents
from graphlin.core.link.nodes import definition_nodes, folder_node, folders_of, is_module, module_node
from graphlin.core.link.project import ProjectFacts
from graphlin.core.pipeline.linking import LinkOutcome, failure, link
from graphlin.core.system.assembly import Assembly
from graphlin.core.system.packs.rules import RuleSet
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId

SYSTEM_GAP = "(the system view)"
"""Stands for a path among the gaps, where no one file is at fault."""
_NOTHING = Claims()


@frozen
class LinkResult:
    """What one update of the linker changed."""

    claims: dict[SourceId, Claims]
    """For each source whose claims may have changed. Empty claims retract."""
    gaps: dict[str, FileGaps | None]
    """For each file relinked; None for one that is gone."""


FileMap = Callable[[Callable[[str], LinkOutcome], Sequence[str]], Iterable[LinkOutcome]]
"""Like `map`. Files link independently, so a large load may use several cores."""


class Linker:
    """Turns files' facts into the parser's claims, and remembers enough to redo only what an edit affects."""

    def __init__(self, project_name: str, rules: RuleSet, map_files: FileMap = map) -> None:
        self._rules = rules
        self._map_files = map_files
        self._files = ProjectFacts(project_name)
        self._dependents = Dependents()
        self._system = Assembly(self._files, rules)
        self._modules_within: Counter[str] = Counter()
        self._declared_tests: set[str] = set()

    def update(self, changes: Mapping[str, bytes | None], rules: RuleSet | None = None) -> LinkResult:
        """Relink after files or rule packs change. `changes` has each file's encoded facts, or None if it is gone."""
        linked = LinkResult({}, {})
        affected, recast = set(changes) | self._adopt(rules or self._rules), set()
        before = {path: self._files.get(path) for path in changes}
        for path, encoded in changes.items():
            for key in self._files.replace(path, encoded):
                affected.update(self._dependents.of(key))
            affected.update(self._affected_by(path, before[path], affected))
        paths = sorted(affected)
        for path, outcome in zip(paths, self._map_files(partial(link, self._files, self._rules), paths), strict=True):
            if path in before:
                self._system.file_changed(before[path], self._files.get(path))
                self._place(path, before[path], self._files.get(path), linked.claims)
            linked.claims[SourceId(f"links:{path}")] = outcome.links.claims if outcome.links else _NOTHING
            linked.gaps[path] = outcome.gaps
            self._system.file_linked(path, outcome.links, outcome.findings)
            self._dependents.record(path, outcome.reads)
            if bool(outcome.links and outcome.links.is_declared_test) != (path in self._declared_tests):
                recast.add(path)
        self._declared_tests ^= recast
        try:
            system, moved = self._system.assemble()
            linked.gaps[SYSTEM_GAP] = None
        except Exception as error:
            system, moved = self._system.withdraw()
            linked.gaps[SYSTEM_GAP] = FileGaps(unparsed=failure(error))
        linked.claims.update(system)
        for path in sorted({*changes, *moved, *recast}):
            file = self._files.get(path)
            member_of, is_test = self._system.members.get(path, ()), path in self._declared_tests
            nodes = (module_node(file, member_of, is_test),) if file and is_module(file) else ()
            linked.claims[SourceId(f"module:{path}")] = Claims(nodes)
        return linked

    def warm(self) -> None:
        """Build the index of which files depend on which ahead of time, so that the next edit does not wait."""
        self._dependents.index()

    def _adopt(self, rules: RuleSet) -> set[str]:
        """Switch to these rule packs, and list the files to relink because their language's rules have changed."""
        old, self._rules = self._rules, rules
        if old is rules:
            return set()
        self._system.rules_changed(rules)
        differs = cache(lambda language: old.for_language(language).packs != rules.for_language(language).packs)
        return {path for path, file in self._files.items() if is_module(file) and differs(file.language)}

    def _affected_by(self, path: str, old: FileFacts | None, known: set[str]) -> set[str]:
        readers = {reader for reader in self._dependents.of(path) if reader not in known}
        if not (readers and old and path in self._files):
            return readers
        changed = cache(FactsComparison(old, self._files[path]).changed)
        return {reader for reader in readers if any(map(changed, self._dependents.reads(reader, path)))}

    def _place(self, path: str, old: FileFacts | None, new: FileFacts | None, claims: dict[SourceId, Claims]) -> None:
        if new is not None and is_module(new):
            claims[SourceId(f"code:{path}")] = Claims(tuple(definition_nodes(new)))
        elif is_module(old):
            claims[SourceId(f"code:{path}")] = _NOTHING
        step = is_module(new) - is_module(old)
        for folder in folders_of(path) if step else ():
            self._modules_within[folder] += step
            if not self._modules_within[folder]:
                del self._modules_within[folder]
                claims[SourceId(f"folder:{folder}")] = _NOTHING
            elif step == self._modules_within[folder]:
                claims[SourceId(f"folder:{folder}")] = Claims((folder_node(folder),))
