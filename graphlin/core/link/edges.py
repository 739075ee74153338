"""The edges that one file gives: its imports, its inheritance, its calls and its other uses of names."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import chain

from attrs import frozen
from isal import isal_zlib as zlib
from msgspec import Struct, msgpack

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import CallKind, FileFacts, Trait, UseKind, member_key
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.limits import Limit
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.injection import decorating_functions, injected_classes
from graphlin.core.link.nodes import cite, code_id, constant_id, is_module
from graphlin.core.link.reach import (
    CausedCall,
    Reached,
    caused_calls,
    dispatched_calls,
    own_code,
    wrapped_calls,
)
from graphlin.core.link.resolver import Folder, Loaded, Package, Target
from graphlin.core.link.uses import ModulesBehind, Named, NameEvaluator, named_id
from graphlin.core.link.values import (
    MAX_CERTAIN_CALLEES,
    Class,
    Foreign,
    Function,
    Module,
    Site,
    Value,
    Values,
)
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import (
    CALLBACK,
    METHOD_OF,
    TYPE_ONLY,
    Classification,
    Edge,
    Evidence,
    Kind,
    Node,
    Relation,
    Validity,
    is_callback,
    is_type_only,
)
from graphlin.model.ids import NodeId, edge_id, node_id

EVIDENCE = Limit(4_000, "places that support one edge")
_WORK_AN_EDGE = 25


@frozen
class FileLinks:
    """The edges that linking one file gave, and what it could not resolve."""

    edges: tuple[Edge, ...] = ()
    packages: tuple[Node, ...] = ()
    gaps: FileGaps = FileGaps()  # noqa: RUF009
    targets: tuple[NodeId, ...] = ()
    """The modules, folders and packages that the file imports, apart from those of which it takes only types."""
    open_calls: tuple[tuple[NodeId, NodeId], ...] = ()
    """The calls that were not resolved, each as its caller and the `any_method` of its name. See `writer_key` too."""
    tests: frozenset[NodeId] = frozenset()
    """The functions that the language marks as tests."""
    callbacks: tuple[tuple[NodeId, NodeId], ...] = ()
    """Each helper with a function that this file hands it, whether or not an edge joins them."""
    aliases: frozenset[int] = frozenset()
    """The bindings that were written like constants, but are only other names for functions, classes or modules."""
    mentions: Mapping[tuple[NodeId, NodeId], bool] = {}
    """The ends of each edge that only names its target, and whether that may explain a target which has no caller."""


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


def any_method(callee: str) -> NodeId:
    """An id that stands for every method with the same name as this one."""
    return NodeId(f".{callee.rpartition('#')[2].partition('(')[0].rpartition('.')[2]}")


def writer_key(function: NodeId) -> NodeId:
    """An id whose one caller, in `FileUses`, is the code that wrote this anonymous function or one around it."""
    return NodeId(f"<{function}")


def naming_key(definition: NodeId) -> NodeId:
    """An id whose callers, in `FileUses`, are the code that names a definition without calling it or passing it."""
    return NodeId(f"<<{definition}")


def _writers_in(file: FileFacts) -> list[tuple[NodeId, NodeId]]:
    writers: dict[int, int] = {}
    for index, definition in enumerate(file.definitions):
        if definition.is_anonymous or definition.parent in writers:
            writers[index] = definition.parent if definition.is_anonymous else writers[definition.parent]
    return [(code_id(file, writer), writer_key(code_id(file, index))) for index, writer in writers.items()]


class FileUses(Struct, array_like=True, frozen=True, gc=False):
    """What a file imports and what its code may run, which together say which services run what."""

    imports: tuple[NodeId, ...]
    _calls: bytes

    @classmethod
    def of(cls, links: FileLinks) -> "FileUses":
        edges = (edge for edge in links.edges if edge.relation is Relation.CALLS or _may_run(edge))
        calls = [(edge.source, edge.target) for edge in edges if edge.source != edge.target and not is_callback(edge)]
        mentions = links.mentions
        calls = [(a, naming_key(b) if (a, b) in mentions else b) for a, b in calls if mentions.get((a, b), True)]
        calls = [call for call in (*calls, *links.callbacks, *links.open_calls) if call[0] not in links.tests]
        return cls(links.targets, zlib.compress(msgpack.encode(calls), 1))

    def calls(self) -> list[tuple[NodeId, NodeId]]:
        """Each caller with what it calls, or passes on to be called."""
        return _decode_calls(zlib.decompress(self._calls))


def _may_run(edge: Edge) -> bool:
    return edge.target.startswith(("function:", "constant:")) and not is_type_only(edge)


_decode_calls = msgpack.Decoder(list[tuple[NodeId, NodeId]]).decode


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
        partial(links.add_calls, reached),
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
    """Collects one file's edges, merging the evidence of those that repeat."""

    def __init__(self, evaluator: Evaluator, file: FileFacts, is_product: bool) -> None:
        self._evaluator = evaluator
        self._resolver = evaluator.resolver(file.language)
        self._file = file
        self._is_product = is_product
        self._edges: dict[tuple[NodeId, Relation, NodeId], dict[Evidence, None]] = {}
        self._accepted: set[tuple[NodeId, Relation, NodeId]] = set()
        self._at_run_time: set[tuple[NodeId, Relation, NodeId]] = set()
        self._for_all_callers: set[tuple[NodeId, Relation, NodeId]] = set()
        self._methods: set[tuple[NodeId, Relation, NodeId]] = set()
        self._callbacks: dict[tuple[NodeId, NodeId], None] = {}
        self._packages: dict[NodeId, Node] = {}
        self._targets: dict[NodeId, None] = {}
        self._unresolved_imports: dict[str, None] = {}
        self._unresolved_calls: Counter[str] = Counter()
        self._aliases: set[int] = set()
        self._mentions: dict[tuple[NodeId, NodeId], bool] = {}
        self._open_calls: dict[tuple[int, str], None] = {}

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
                self._add(code_id(file), Relation.DEPENDS_ON, code_id(module), evidence)
                self._targets.update({code_id(module): None} if load.runs else {})
            constant = (
                None if load.binding is None or load.binding in self._aliases else file.bindings[load.binding].constant
            )
            source = constant_id(file, constant.kind, constant.name) if constant else code_id(file, load.owner)
            for member in load.loaded.constants or load.loaded.members or ():
                if isinstance(member, Named) and named_id(member) != source:
                    self._add(source, Relation.DEPENDS_ON, named_id(member), evidence)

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
                self._add(source, Relation.EXTENDS, target, cite(file, line, line))
        for method, cls in self._resolver.detached_methods(file):
            key = code_id(file, method.index), Relation.DEPENDS_ON, code_id(cls.file, cls.index)
            self._add(*key, cite(file, method.definition.start_line, method.definition.start_line))
            self._methods.add(key)
        for cls, base, line in self._resolver.satisfied_interfaces(file):
            key = code_id(file, cls.index), Relation.EXTENDS, code_id(base.file, base.index)
            if key not in self._edges:
                self._add(*key, cite(file, line, line), is_for_types=True)

    def add_calls(self, reached: Iterable[Reached]) -> None:
        file = self._file
        for user, function, line in self._resolver.implied_uses(file):
            self._add_use(user, function, line)
        for user, cls, line in injected_classes(self._evaluator, file):
            self._add_use(user, cls, line)
        for site, function in self._resolver.implied_calls(file):
            self._add_at(site, Relation.CALLS, function)
        for site, callees in reached:
            call = site.call
            own = own_code(callees) if callees else ()
            if call.bearer != MODULE:
                self._add_borne(site, own)
            elif own:
                self._add_call(site, own)
            if not own and call.kind != CallKind.ANNOTATION and not (callees and any(map(_is_surely_foreign, callees))):
                self._unresolved_calls[call.name or "(expression)"] += 1
                self._open_calls[call.owner, call.name] = None

    def _add_borne(self, site: Site, callees: tuple[Class | Function, ...]) -> None:
        """Add the edges of a decorator, or of a call in a signature, to the definition that bears it."""
        file, call, evaluator = self._file, site.call, self._evaluator
        doubtful = _count(callees) > MAX_CERTAIN_CALLEES
        for target in (*callees, *decorating_functions(evaluator, site)):
            self._add_use(call.bearer, target, call.start_line, doubtful)
        if call.owner not in (MODULE, call.bearer) and not file.definitions[call.owner].traits & Trait.CLASS:
            for callee in callees:  # A function that holds the definition runs its decorators each time.
                self._add_at(site, Relation.CALLS, callee, doubtful)
        # Only the innermost decorator is handed the function itself.
        if any(file.calls[each] is call for each in file.definitions[call.bearer].decorators[-1:]):
            for inner, callee, _ in caused_calls(evaluator, site, callees, set()):
                if inner.file is callee.file is file and callee.index == call.bearer:
                    self._add_at(inner, Relation.CALLS, callee, is_callback=True)

    def _add_use(self, user: int, used: Class | Function, line: int, doubtful: bool = False) -> None:
        if (source := code_id(self._file, user)) != (target := code_id(used.file, used.index)):
            doubtful = doubtful or (type(used) is Function and used.doubtful)
            self._add(source, Relation.DEPENDS_ON, target, cite(self._file, line, line), doubtful)

    def add_uses(self, callees: Mapping[int, Values], modules_behind: ModulesBehind) -> None:
        names, cited = NameEvaluator(self._evaluator, modules_behind), cache(partial(cite, self._file))
        try:
            for source, relation, target, line, kind, is_doubtful in names.edges(self._file, callees, self._aliases):
                is_called = kind == UseKind.CALLEE and relation is Relation.DEPENDS_ON
                stronger = Relation.CALLS if is_called else Relation.EXTENDS  # It says as much already.
                if source == target or (source, stronger, target) in self._accepted:
                    continue
                if relation is Relation.CALLS or (kind == UseKind.ARGUMENT and target.startswith("function:")):
                    self._mentions.pop((source, target), None)
                elif all((source, each, target) not in self._edges for each in (relation, Relation.CALLS)):
                    self._mentions[source, target] = kind != UseKind.INLINE
                self._add(source, relation, target, cited(line, line), is_doubtful, kind == UseKind.TYPE)
        finally:
            names.release()

    def _add_call(self, site: Site, callees: tuple[Class | Function, ...]) -> None:
        relation = Relation.DEPENDS_ON if site.call.kind == CallKind.ANNOTATION else Relation.CALLS
        doubtful = len(callees) > MAX_CERTAIN_CALLEES and _count(callees) > MAX_CERTAIN_CALLEES
        for callee in callees:
            self._add_at(site, relation, callee, doubtful)
            for wrapped in wrapped_calls(self._evaluator, callee, set()) if callee.closure else ():
                self._add_at(site, relation, wrapped, doubtful or (type(callee) is Function and callee.doubtful))
        dispatched = dispatched_calls(self._evaluator, site, callees, set()) if self._resolver.follows_receivers else ()
        for caused in (*caused_calls(self._evaluator, site, callees, set()), *dispatched):
            self._add_caused(site, caused)

    def finish(self) -> FileLinks:
        file = self._file
        edges = tuple(
            Edge(
                edge_id(*key),
                key[0],
                key[2],
                key[1],
                EVIDENCE.cut(evidence),
                Validity.CURRENT,
                self._classification(key),
                details=self._details(key),
            )
            for key, evidence in self._edges.items()
        )
        imports, calls = tuple(self._unresolved_imports), dict(self._unresolved_calls)
        gaps = FileGaps(None, file.unparsed, file.damaged_lines, imports, calls, (), self._unresolved_callers())
        open_calls = tuple((code_id(file, owner), NodeId(f".{name}")) for owner, name in self._open_calls if name)
        open_calls += tuple(_writers_in(file)) if self._is_product else ()
        tests = frozenset(code_id(file, each) for each in range(len(file.definitions)) if is_inline_test(file, each))
        packages, targets = tuple(self._packages.values()), tuple(self._targets)
        return FileLinks(
            edges,
            packages,
            gaps,
            targets,
            open_calls,
            tests,
            tuple(self._callbacks),
            frozenset(self._aliases),
            self._mentions,
        )

    def _unresolved_callers(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, list[str]] = {
            name: [] for name in self._unresolved_calls if self._evaluator.project.lookup(member_key(name))
        }
        for owner, name in self._open_calls:
            if name in found and owner != MODULE:
                found[name].append(self._file.definitions[owner].key)
        return {name: tuple(keys) for name, keys in found.items() if keys}

    def _details(self, key: tuple[NodeId, Relation, NodeId]) -> Mapping[str, str]:
        if key in self._methods:
            return METHOD_OF
        return TYPE_ONLY if key not in self._at_run_time else {} if key in self._for_all_callers else CALLBACK

    def _classification(self, key: tuple[NodeId, Relation, NodeId]) -> Classification:
        return Classification.ACCEPTED if key in self._accepted else Classification.TENTATIVE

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
        self._add(code_id(self._file), Relation.DEPENDS_ON, id, evidence, doubtful, is_for_types=not runs)

    def _add_caused(self, cause: Site, caused: CausedCall) -> None:
        """Add the edges for a call elsewhere whose callee this file decides, by what it passes at `cause`."""
        file, (site, callee, is_callback) = self._file, caused
        is_from_product = self._is_product and not is_inline_test(file, cause.call.owner)
        is_in_product = self._evaluator.project.is_product(site.file) and not is_inline_test(site.file, site.call.owner)
        holds = is_from_product or not is_in_product  # What a test or an example injects says nothing of the product.
        if is_callback or not holds:
            self._add_passed(cause, callee)
        if holds and is_callback:
            self._callbacks[code_id(site.file, site.call.owner), code_id(callee.file, callee.index)] = None
        if holds and (not is_callback or callee.file is site.file):
            evidence = self._add_at(site, Relation.CALLS, callee, is_callback=is_callback)
            evidence[cite(file, cause.call.start_line, cause.call.end_line)] = None

    def _add_passed(self, site: Site, passed: Class | Function) -> None:
        """Make the code that passes a function depend on it. An anonymous one already belongs to its parent."""
        is_own = passed.definition.traits & Trait.ANONYMOUS or passed.index == site.call.owner
        if not (is_own and passed.file is self._file):
            self._add_at(site, Relation.DEPENDS_ON, passed)

    def _add_at(
        self,
        site: Site,
        relation: Relation,
        target: Class | Function,
        doubtful: bool = False,
        is_callback: bool = False,
    ) -> dict[Evidence, None]:
        call = site.call
        evidence = self._evaluator.project.cite(site.file, call.start_line, call.end_line)
        source, doubtful = code_id(site.file, call.owner), doubtful or (type(target) is Function and target.doubtful)
        return self._add(
            source, relation, code_id(target.file, target.index), evidence, doubtful, is_callback=is_callback
        )

    def _add(
        self,
        source: NodeId,
        relation: Relation,
        target: NodeId,
        evidence: Evidence,
        doubtful: bool = False,
        is_for_types: bool = False,
        is_callback: bool = False,
    ) -> dict[Evidence, None]:
        self._evaluator.spend(_WORK_AN_EDGE)
        key = (source, relation, target)
        if not doubtful:
            self._accepted.add(key)
        if not is_for_types:
            self._at_run_time.add(key)
        if not is_callback:
            self._for_all_callers.add(key)
        cited = self._edges.setdefault(key, {})
        cited[evidence] = None
        return cited


def _is_surely_foreign(callee: Value) -> bool:
    return type(callee) is Foreign and callee.certain


def _count(callees: Iterable[Class | Function]) -> int:
    return len({(callee.file, callee.index) for callee in callees})
