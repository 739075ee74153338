"""Keeps the project's claims in step with its files, relinking only what an edit could affect."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import cache, partial

from attrs import define, evolve, field

from graphlin.core.facts.file import FileKind
from graphlin.core.facts.parsed import ParsedFile
from graphlin.core.graph.claim_index import NO_CLAIMS, PackedClaims, pack_claims
from graphlin.core.link.changes import FactsComparison
from graphlin.core.link.dependents import readers_affected
from graphlin.core.link.nodes import is_module, module_node
from graphlin.core.link.project import PROJECT_NAME, ProjectFacts, export_key, use_key
from graphlin.core.link.reads import Read
from graphlin.core.pipeline.linking import LinkedFile, failure, inputs_of, link, task_of
from graphlin.core.pipeline.product import used_by_product
from graphlin.core.pipeline.shared_nodes import SharedNodes
from graphlin.core.pipeline.stored_findings import decode_findings
from graphlin.core.system.assembly import Assembly
from graphlin.core.system.packs.rules import RuleSet
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId

SYSTEM_GAP = "(the system view)"
"""Stands for a path among the gaps, where no one file is at fault."""
SOURCE_PREFIXES = ("code:", "module:", "folder:", "package:", "system:", "tests:")
"""How the ids of the linker's sources of claims begin."""

FileMap = Callable[[Callable[[str], LinkedFile], Sequence[str]], Iterable[LinkedFile]]
"""Like `map`. Files link independently, so a large load may use several cores."""
Recall = Callable[[Collection[bytes]], Iterable[LinkedFile]]
"""Gives the cached results of some tasks. One task may have several, each made among different files."""


@define
class LinkResult:
    """What one update of the linker changed."""

    claims: dict[SourceId, PackedClaims] = field(factory=dict)
    """For each source whose claims may have changed. Empty claims retract."""
    gaps: dict[str, FileGaps | None] = field(factory=dict)
    """For each file whose result was replaced; None for one that is gone."""
    fresh: list[LinkedFile] = field(factory=list)
    """The results that had to be worked out, and are worth caching."""
    replaced: int = 0
    """How many files have another result than before."""


class Linker:
    """Turns files' facts into the parser's claims, and remembers enough to redo only what an edit affects."""

    def __init__(self, name: str, rules: RuleSet, map_files: FileMap = map, recall: Recall = lambda tasks: ()) -> None:
        self.files = ProjectFacts(name)
        self.results: dict[str, LinkedFile] = {}
        self._rules = rules
        self._map_files = map_files
        self._recall = recall
        self._system = Assembly(self.files, rules)
        self._shared_nodes = SharedNodes()
        self._resumed_from: str | None = None

    def resume(self, name: str, files: Mapping[str, ParsedFile], results: Iterable[LinkedFile]) -> None:
        """Begin from the files and results of another linker, whose project had this name.

        The next update relinks only what differs from those, but gives the claims of every file.
        """
        self.files.update(files)
        self.results = {result.path: result for result in results}
        self.files.used = frozenset(path for path, result in self.results.items() if result.is_used)
        self._resumed_from = name

    def copy(self) -> "Linker":
        """Make a linker on which changes can be tried."""
        other = copy(self)
        other.files, other.results = self.files.copy(), dict(self.results)
        other._system, other._shared_nodes = self._system.copy(other.files), self._shared_nodes.copy()
        return other

    def update(self, changes: Mapping[str, ParsedFile | None], rules: RuleSet | None = None) -> LinkResult:
        """Relink after files or rule packs change. `changes` has None for a file that is gone."""
        files, linked, is_resumed = self.files, LinkResult(), self._resumed_from is not None
        before = {path: files.parsed.get(path) for path in changes}
        before = {path: old for path, old in before.items() if _key(old) != _key(changes[path])}
        keys = files.update({path: changes[path] for path in before})
        keys |= {PROJECT_NAME} if self._resumed_from not in (None, files.name) else set()
        affected = before.keys() | self._readers(keys, before) | self._adopt(rules or self._rules)
        self._resumed_from = None

        replaced = {path: self.results.pop(path, None) for path in sorted(affected)}
        self._link([path for path in replaced if path in files], linked.fresh)
        while mistaken := self._settle_kinds():
            replaced = {path: self.results.pop(path) for path in mistaken} | replaced
            self._link(mistaken, linked.fresh)
        linked.replaced = len(replaced)
        if is_resumed:
            replaced = before = dict.fromkeys(sorted(files))
        for path in before:
            self._system.file_changed(before[path], files.parsed.get(path))
        for path, old in replaced.items():
            self._announce(path, old, self.results.get(path), linked)
        linked.claims.update(self._shared_nodes.take_claims())

        moved = self._assemble(linked)
        for path in sorted({*replaced, *moved}):
            linked.claims[SourceId(f"module:{path}")] = self._module_claims(path)
        files.trim()
        return linked

    def _adopt(self, rules: RuleSet) -> set[str]:
        """Switch to these rule packs, and list the files that were linked with others for their language."""
        if rules is self._rules and self._resumed_from is None:
            return set()
        self._rules = rules
        self._system.rules_changed(rules)
        linked = (path for path in self.results if path in self.files)
        return {path for path in linked if self.results[path].task != task_of(self.files, rules, path)}

    def _settle_kinds(self) -> list[str]:
        """Work out which files the product uses despite their names, and list those that were linked otherwise."""
        earlier, self.files.used = (
            self.files.used,
            frozenset(used_by_product(self.files.headings, self.results, self._rules)),
        )
        changed = earlier ^ self.files.used
        return (
            sorted((changed & self.results.keys()) | self._readers(set(map(use_key, changed)), {})) if changed else []
        )

    def _readers(self, keys: set[str], before: Mapping[str, ParsedFile | None]) -> set[str]:
        """Find the files that read a changed key of the index, or a part of a changed file that now differs."""
        readers = [(path, result.reads) for path, result in self.results.items() if path not in before]
        pairs = {path: (old, self.files.parsed.get(path)) for path, old in before.items()} if readers else {}
        edits = {
            path: FactsComparison(old.comparable(), new.comparable())
            for path, (old, new) in pairs.items()
            if old and new
        }
        exports = {export_key(name) for edit in edits.values() for name in edit.exports_added_or_removed()}

        @cache
        def differs(subject: str, read: Read) -> bool:
            return subject not in edits or edits[subject].changed(read)

        return readers_affected(readers, keys | exports | pairs.keys(), differs)

    def _link(self, paths: Sequence[str], fresh: list[LinkedFile]) -> None:
        """Take each file's result from the cache if all that it read is as it was then, and otherwise link it."""
        for result in self._recall([task_of(self.files, self._rules, path) for path in paths]):
            if result.path not in self.results and (
                not result.reads or result.inputs == inputs_of(self.files, result.reads)
            ):
                self.results[result.path] = result
        missing = [path for path in paths if path not in self.results]
        made = list(self._map_files(partial(link, self.files, self._rules), missing))
        self.results.update(zip(missing, made, strict=True))
        fresh += made

    def _announce(self, path: str, old: LinkedFile | None, new: LinkedFile | None, linked: LinkResult) -> None:
        linked.claims[SourceId(f"code:{path}")] = new.claims if new else NO_CLAIMS
        linked.gaps[path] = new.gaps if new else None
        self._shared_nodes.replace(
            path, is_module(self.files.headings.get(path)), old.packages if old else {}, new.packages if new else {}
        )
        findings = decode_findings(new.findings, self.files) if new else ()
        is_product = new is not None and new.final_kind is FileKind.PRODUCT
        self._system.file_linked(path, new.uses if new else None, findings, is_product=is_product)
        in_tests = decode_findings(new.in_tests, self.files) if new else ()
        self._system.tests_linked(path, in_tests[0] if in_tests else ())

    def _module_claims(self, path: str) -> PackedClaims:
        file = self.files.headings.get(path)
        if file is None or not is_module(file):
            return NO_CLAIMS
        return pack_claims(
            Claims((module_node(file, self._system.members.get(path, ()), self.results[path].final_kind),))
        )

    def _assemble(self, linked: LinkResult) -> set[str]:
        """Bring the system view up to date, and give the modules whose set of services has changed."""
        earlier, failed = self._system.limit_notes(), None
        try:
            system, moved = self._system.assemble()
        except Exception as error:
            system, moved = self._system.withdraw()
            failed = FileGaps(unparsed=failure(error))
        linked.claims.update((source, pack_claims(claims)) for source, claims in system.items())
        linked.gaps[SYSTEM_GAP] = failed
        linked.gaps.update((path, self.results[path].gaps) for path, _ in earlier if path in self.results)
        for path, limit in self._system.limit_notes():
            path = path if path in self.results else SYSTEM_GAP
            gaps = linked.gaps.get(path) or (self.results[path].gaps if path in self.results else FileGaps())
            linked.gaps[path] = evolve(gaps, limits=tuple(sorted({*gaps.limits, limit})))
        return moved


def _key(file: ParsedFile | None) -> bytes | None:
    return file.key if file else None
