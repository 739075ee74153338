"""The edges that one file gives: its imports, its inheritance, its calls and its other uses of names."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import chain

from attrs import frozen

from graphlin.core.facts.file import FileFacts, UseKind
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.call_edges import CallEdges
from graphlin.core.link.edge_table import EdgeTable
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.file_links import FileLinks, writers_in
from graphlin.core.link.nodes import cite, code_id, constant_id, is_module
from graphlin.core.link.resolver import Folder, Loaded, Package, Target
from graphlin.core.link.uses import ModulesBehind, Named, NameEvaluator, named_id
from graphlin.core.link.values import (
    Class,
    Function,
    Module,
    Site,
    Values,
)
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import (
    Classification,
    Evidence,
    Kind,
    Node,
    Relation,
)
from graphlin.model.ids import NodeId, node_id


@frozen
class Load:
    """A place where a file loads a module, or a member of one, by a string."""

    loaded: Loaded
    owner: int
    binding: int | None
    """The assignment in whose value the string is written, which may be a constant's."""
    start_line: int
    end_line: int
    runs: bool = True
    """Whether the file itself loads it. Settings only name what a framework may load, in some processes."""


def link_file(
    evaluator: Evaluator,
    file: FileFacts,
    callees: Mapping[int, Values],
    modules_behind: ModulesBehind,
    loads: Iterable[Load],
    *,
    is_product: bool,
) -> FileLinks:
    links = _Links(evaluator, file, is_product)
    reached = ((Site(file, file.calls[index]), values) for index, values in callees.items())
    for add in (
        links.add_imports,
        links.add_bases,
        partial(links.calls.add, reached),
        partial(links.add_uses, callees, modules_behind),
        partial(links.add_loads, loads),
    ):
        with evaluator.budget(file):
            add()
    return links.finish()


def package_node(package: Package, evidence: Evidence) -> Node:
    id, details = node_id("package", f"{package.ecosystem}/{package.name}"), {"technology": package.ecosystem}
    classification = Classification.TENTATIVE if package.doubtful else Classification.ACCEPTED
    return Node(id, Kind.PACKAGE, package.name, None, None, (evidence,), classification=classification, details=details)


class _Links:
    """Collects what one file links to."""

    def __init__(self, evaluator: Evaluator, file: FileFacts, is_product: bool) -> None:
        self._evaluator = evaluator
        self._resolver = evaluator.resolver(file.language)
        self._file = file
        self._is_product = is_product
        self._table = EdgeTable(evaluator.spend)
        self.calls = CallEdges(evaluator, file, self._table, is_product)
        self._packages: dict[NodeId, Node] = {}
        self._targets: dict[NodeId, None] = {}
        self._unresolved_imports: dict[str, None] = {}
        self._aliases: set[int] = set()
        self._mentions: dict[tuple[NodeId, NodeId], bool] = {}

    def add_imports(self) -> None:
        file = self._file
        for statement in file.imports:
            for target in self._resolver.targets(file, statement):
                self._depend(target, statement.start_line, statement.end_line, runs=not statement.is_for_types)
        for target, start, end in self._resolver.implied_targets(file):
            self._depend(target, start, end)

    def add_loads(self, loads: Iterable[Load]) -> None:
        file = self._file
        for load in loads:
            evidence, module = cite(file, load.start_line, load.end_line), load.loaded.file
            if module is not file and is_module(module):
                self._table.add(code_id(file), Relation.DEPENDS_ON, code_id(module), evidence)
                self._targets.update({code_id(module): None} if load.runs else {})
            constant = (
                None if load.binding is None or load.binding in self._aliases else file.bindings[load.binding].constant
            )
            source = constant_id(file, constant.kind, constant.name) if constant else code_id(file, load.owner)
            for member in load.loaded.constants or load.loaded.members or ():
                if isinstance(member, Named) and named_id(member) != source:
                    self._table.add(source, Relation.DEPENDS_ON, named_id(member), evidence)

    def add_bases(self) -> None:
        file = self._file
        pairs: list[tuple[Class, Class, int]] = []
        for index, definition in enumerate(file.definitions):
            if definition.bases:
                cls = Class(file, index)
                pairs += [
                    (cls, base if type(base) is Class else Class(base.file, base.index), definition.start_line)
                    for expression in definition.bases
                    for base in self._evaluator.evaluate(file, expression)
                    if type(base) is Class or (type(base) is Function and self._resolver.functions_construct)
                ]
        for cls, base, line in chain(pairs, self._resolver.implied_bases(file)):
            source, target = code_id(cls.file, cls.index), code_id(base.file, base.index)
            if source != target:
                self._table.add(source, Relation.EXTENDS, target, cite(file, line, line))
        for method, cls in self._resolver.detached_methods(file):
            key = code_id(file, method.index), Relation.DEPENDS_ON, code_id(cls.file, cls.index)
            line = method.definition.start_line
            self._table.add(*key, cite(file, line, line), is_for_types=self._resolver.erases_interfaces)
            self._table.methods.add(key)
        for cls, base, line in self._resolver.satisfied_interfaces(file):
            key = code_id(file, cls.index), Relation.EXTENDS, code_id(base.file, base.index)
            if key not in self._table:
                self._table.add(*key, cite(file, line, line), is_for_types=True)

    def add_uses(self, callees: Mapping[int, Values], modules_behind: ModulesBehind) -> None:
        names, cited = NameEvaluator(self._evaluator, modules_behind), cache(partial(cite, self._file))
        try:
            for source, relation, target, line, kind, is_doubtful in names.edges(self._file, callees, self._aliases):
                is_called = kind == UseKind.CALLEE and relation is Relation.DEPENDS_ON
                stronger = Relation.CALLS if is_called else Relation.EXTENDS  # It says as much already.
                if source == target or (source, stronger, target) in self._table.accepted:
                    continue
                if relation is Relation.CALLS or (kind == UseKind.ARGUMENT and target.startswith("function:")):
                    self._mentions.pop((source, target), None)
                elif all((source, each, target) not in self._table for each in (relation, Relation.CALLS)):
                    self._mentions[source, target] = kind != UseKind.INLINE
                self._table.add(source, relation, target, cited(line, line), is_doubtful, kind == UseKind.TYPE)
            self.calls.unresolved.update(names.unresolved)
        finally:
            names.release()

    def finish(self) -> FileLinks:
        file = self._file
        imports, calls = tuple(self._unresolved_imports), dict(self.calls.unresolved)
        gaps = FileGaps(None, file.unparsed, file.damaged_lines, imports, calls, (), self.calls.unresolved_callers())
        open_calls = tuple((code_id(file, owner), NodeId(f".{name}")) for owner, name in self.calls.open_calls if name)
        open_calls += tuple(writers_in(file)) if self._is_product else ()
        tests = frozenset(code_id(file, each) for each in range(len(file.definitions)) if is_inline_test(file, each))
        packages, targets = tuple(self._packages.values()), tuple(self._targets)
        return FileLinks(
            self._table.finish(),
            packages,
            gaps,
            targets,
            open_calls,
            tests,
            tuple(self.calls.callbacks),
            frozenset(self._aliases),
            self._mentions,
        )

    def _depend(self, target: Target, start: int, end: int, runs: bool = True) -> None:
        evidence = cite(self._file, start, end)
        if isinstance(target, Module):
            if target.file is self._file or not is_module(target.file):
                return
            id = code_id(target.file)
        elif isinstance(target, Folder):
            id = node_id("folder", target.path)
        elif isinstance(target, Package):
            node = package_node(target, evidence)
            id = self._packages.setdefault(node.id, node).id
        else:
            self._unresolved_imports[target.specifier] = None
            return
        if runs:
            self._targets[id] = None
        doubtful = isinstance(target, Package) and target.doubtful
        self._table.add(code_id(self._file), Relation.DEPENDS_ON, id, evidence, doubtful, is_for_types=not runs)
