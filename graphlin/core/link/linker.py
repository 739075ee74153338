"""Keeps the project's claims in step with its files, relinking only what an edit could affect."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from attrs import evolve, frozen

from graphlin.core.extract.facts import FileFacts
from graphlin.core.extract.origin import is_product
from graphlin.core.languages import RESOLVERS
from graphlin.core.link.changes import Comparison
from graphlin.core.link.edges import FileLinks, link_file
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import definition_nodes, folder_node, folders_of, is_module, module_node
from graphlin.core.link.project import Files, ProjectView
from graphlin.core.link.reach import own_calls
from graphlin.core.link.readers import Readers, Reads, pack_reads
from graphlin.core.system.assembly import Assembly, Findings, find
from graphlin.core.system.scene import Scene
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId

SYSTEM_GAP = "(the system view)"
"""Stands for a path among the gaps, where no one file is at fault."""
_NOTHING = Claims()


@frozen
class Linked:
    claims: dict[SourceId, Claims]
    """For each source whose claims may have changed. Empty claims retract."""
    gaps: dict[str, FileGaps | None]
    """For each file relinked; None for one that is gone."""


class _Outcome(NamedTuple):
    """Of linking one file. It holds no facts, so it can cross from another process."""

    gaps: FileGaps | None
    links: FileLinks | None = None
    findings: Findings = ()
    reads: Reads = Reads()


Spread = Callable[[Callable[[str], _Outcome], Sequence[str], Callable[[], None]], Iterable[_Outcome]]
"""Like `map`, with one more thing to do meanwhile. Files link independently, so it may use several cores."""


def _in_turn(
    link: Callable[[str], _Outcome], paths: Sequence[str], meanwhile: Callable[[], None]
) -> Iterable[_Outcome]:
    meanwhile()
    return map(link, paths)


class Linker:
    def __init__(self, project_name: str, spread: Spread = _in_turn) -> None:
        self._spread = spread
        self._files = Files(project_name)
        self._readers = Readers()
        self._system = Assembly(self._files)
        self._modules_within: Counter[str] = Counter()
        self._declared_tests: set[str] = set()

    def update(self, changes: Mapping[str, FileFacts | None]) -> Linked:
        """None stands for a file that is gone."""
        linked = Linked({}, {})
        affected = set(changes)
        replaced = [(path, self._files.facts.get(path), facts) for path, facts in changes.items()]
        for path, old, facts in replaced:
            for key in self._files.replace(path, facts):
                affected |= self._readers.of(key)
            affected |= self._affected_by(path, old, facts, affected)
            self._system.file_changed(old, facts)

        def place_all() -> None:
            for each in replaced:
                self._place(*each, linked.claims)

        paths, recast = sorted(affected), set()
        for path, outcome in zip(paths, self._spread(partial(_link, self._files), paths, place_all), strict=True):
            linked.claims[SourceId(f"links:{path}")] = outcome.links.claims if outcome.links else _NOTHING
            linked.gaps[path] = outcome.gaps
            self._system.file_linked(path, outcome.links, outcome.findings)
            self._readers.record(path, outcome.reads)
            if bool(outcome.links and outcome.links.is_declared_test) != (path in self._declared_tests):
                recast.add(path)
        self._declared_tests ^= recast
        try:
            system, moved = self._system.assemble()
            linked.gaps[SYSTEM_GAP] = None
        except Exception as error:
            system, moved = self._system.withdraw()
            linked.gaps[SYSTEM_GAP] = FileGaps(unparsed=_failure(error))
        linked.claims.update(system)
        for path in sorted({*changes, *moved, *recast}):
            file = self._files.facts.get(path)
            member_of, is_test = self._system.members.get(path, ()), path in self._declared_tests
            nodes = (module_node(file, member_of, is_test),) if file and is_module(file) else ()
            linked.claims[SourceId(f"module:{path}")] = Claims(nodes)
        return linked

    def _affected_by(self, path: str, old: FileFacts | None, new: FileFacts | None, known: set[str]) -> set[str]:
        readers = {reader for reader in self._readers.of(path) if reader not in known}
        if not (readers and old and new):
            return readers
        changed = cache(Comparison(old, new).changed)
        return {reader for reader in readers if any(map(changed, self._readers.entries(reader, path)))}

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


def _link(files: Files, path: str) -> _Outcome:
    file = files.facts.get(path)
    if file is None:
        return _Outcome(None)
    if not is_module(file) or file.language not in RESOLVERS:
        return _Outcome(FileGaps(file.skipped, file.unparsed, file.damaged_lines))
    project = ProjectView(files)
    evaluator = Evaluator(project, RESOLVERS)
    links: FileLinks | None = None
    try:
        reached = own_calls(evaluator, file)
        links = link_file(evaluator, file, reached)
        packages = frozenset(package.name for package in links.claims.nodes)
        is_described = is_product(path) and not links.is_declared_test
        findings = find(Scene(evaluator, file, reached, packages)) if is_described else ()
        return _Outcome(links.gaps, links, findings, pack_reads(path, project.reads))
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        reason = "nested too deeply to link" if isinstance(error, RecursionError) else _failure(error)
        gaps = evolve(links.gaps if links else FileGaps(), unparsed=reason)
        return _Outcome(gaps, links, (), pack_reads(path, project.reads))
    finally:
        evaluator.release()


def _failure(error: Exception) -> str:
    return f"the linker failed ({type(error).__name__})"
