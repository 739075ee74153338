"""Keeps the project's claims in step with its files, relinking only what an edit could affect."""

from collections import Counter
from collections.abc import Mapping

from attrs import frozen

from graphlin.core.extract.facts import FileFacts
from graphlin.core.extract.origin import is_product
from graphlin.core.languages import RESOLVERS
from graphlin.core.link.changes import Comparison
from graphlin.core.link.edges import FileLinks, link_file
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import definition_nodes, folder_node, folders_of, is_module, module_node
from graphlin.core.link.project import INDEX, Entry, Files, ProjectView, Read
from graphlin.core.link.reach import own_calls
from graphlin.core.system.assembly import Assembly, Findings, find
from graphlin.core.system.scene import Scene
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId

_NOTHING = Claims()


@frozen
class Linked:
    claims: dict[SourceId, Claims]
    """For each source whose claims may have changed. Empty claims retract."""
    gaps: dict[str, FileGaps | None]
    """For each file relinked; None for one that is gone."""


class Linker:
    def __init__(self, project_name: str) -> None:
        self._files = Files(project_name)
        self._readers = _Readers()
        self._system = Assembly(self._files)
        self._modules_within: Counter[str] = Counter()

    def update(self, changes: Mapping[str, FileFacts | None]) -> Linked:
        """None stands for a file that is gone."""
        linked = Linked({}, {})
        affected = set(changes)
        for path, facts in changes.items():
            old = self._files.facts.get(path)
            for key in self._files.replace(path, facts):
                affected |= self._readers.of(key).get(INDEX, set())
            affected |= self._affected_by(path, old, facts)
            self._place(path, old, facts, linked.claims)
            self._system.file_changed(old, facts)
        for path in sorted(affected):
            self._link(path, linked)
        system, moved = self._system.assemble()
        linked.claims.update(system)
        for path in sorted({*changes, *moved}):
            file = self._files.facts.get(path)
            nodes = (module_node(file, self._system.members.get(path, ())),) if file and is_module(file) else ()
            linked.claims[SourceId(f"module:{path}")] = Claims(nodes)
        return linked

    def _affected_by(self, path: str, old: FileFacts | None, new: FileFacts | None) -> set[str]:
        entries = self._readers.of(path)
        comparison = Comparison(old, new) if entries and old and new else None
        affected: set[str] = set()
        for entry, readers in entries.items():
            if not readers <= affected and (comparison is None or comparison.changed(entry)):
                affected |= readers
        return affected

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

    def _link(self, path: str, linked: Linked) -> None:
        file = self._files.facts.get(path)
        project = ProjectView(self._files)
        gaps = None if file is None else FileGaps(file.skipped, file.unparsed, file.damaged_lines)
        links: FileLinks | None = None
        findings: Findings = ()
        if file is not None and is_module(file) and file.language in RESOLVERS:
            try:
                links, findings = _link_code(Evaluator(project, RESOLVERS), file)
            except RecursionError:
                gaps = FileGaps(unparsed="nested too deeply to link")
        linked.claims[SourceId(f"links:{path}")] = links.claims if links else _NOTHING
        linked.gaps[path] = links.gaps if links else gaps
        self._system.file_linked(path, links, findings)
        self._readers.record(path, project.reads)


def _link_code(evaluator: Evaluator, file: FileFacts) -> tuple[FileLinks, Findings]:
    reached = own_calls(evaluator, file)
    links = link_file(evaluator, file, reached)
    packages = frozenset(package.name for package in links.claims.nodes)
    return links, find(Scene(evaluator, file, reached, packages)) if is_product(file.path) else ()


class _Readers:
    """Which files read what, when they were last linked."""

    def __init__(self) -> None:
        self._by_subject: dict[str, dict[Entry, set[str]]] = {}
        self._by_reader: dict[str, list[tuple[str, set[str]]]] = {}

    def of(self, subject: str) -> Mapping[Entry, set[str]]:
        return self._by_subject.get(subject, {})

    def record(self, reader: str, reads: set[Read]) -> None:
        before = self._by_reader.pop(reader, [])
        for _, readers in before:
            readers.discard(reader)
        joined = []
        for subject, entry in reads:
            if subject != reader:
                readers = self._by_subject.setdefault(subject, {}).setdefault(entry, set())
                readers.add(reader)
                joined.append((subject, readers))
        if joined:
            self._by_reader[reader] = joined
        for subject in {subject for subject, readers in before if not readers}:
            kept = {entry: readers for entry, readers in self._by_subject.pop(subject).items() if readers}
            if kept:
                self._by_subject[subject] = kept
