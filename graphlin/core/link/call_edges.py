"""The edges that one file's calls and decorators give, among them those of the callbacks that it passes."""

from collections import Counter
from collections.abc import Iterable

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import CallKind, FileFacts, Trait, member_key
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.edge_table import EdgeTable
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.injection import decorating_functions, injected_classes
from graphlin.core.link.nodes import cite, code_id
from graphlin.core.link.reach import (
    CausedCall,
    Reached,
    caused_calls,
    dispatched_calls,
    own_code,
    wrapped_calls,
)
from graphlin.core.link.values import (
    MAX_CERTAIN_CALLEES,
    Class,
    Foreign,
    Function,
    Site,
    Value,
)
from graphlin.model.graph import (
    Evidence,
    Relation,
)
from graphlin.model.ids import NodeId


class CallEdges:
    """Adds the edges of one file's calls to a table, and keeps the calls that gave none."""

    def __init__(self, evaluator: Evaluator, file: FileFacts, table: EdgeTable, is_product: bool) -> None:
        self._evaluator = evaluator
        self._resolver = evaluator.resolver(file.language)
        self._file = file
        self._table = table
        self._is_product = is_product
        self.callbacks: dict[tuple[NodeId, NodeId], None] = {}
        self.unresolved: Counter[str] = Counter()
        self.open_calls: dict[tuple[int, str], None] = {}
        """The owner and the name of each unresolved call."""

    def add(self, reached: Iterable[Reached]) -> None:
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
                self.unresolved[call.name or "(expression)"] += 1
                self.open_calls[call.owner, call.name] = None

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
            self._table.add(source, Relation.DEPENDS_ON, target, cite(self._file, line, line), doubtful)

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

    def _add_caused(self, cause: Site, caused: CausedCall) -> None:
        """Add the edges for a call elsewhere whose callee this file decides, by what it passes at `cause`."""
        file, (site, callee, is_callback) = self._file, caused
        is_from_product = self._is_product and not is_inline_test(file, cause.call.owner)
        is_in_product = self._evaluator.project.is_product(site.file) and not is_inline_test(site.file, site.call.owner)
        holds = is_from_product or not is_in_product  # What a test or an example injects says nothing of the product.
        if is_callback or not holds:
            self._add_passed(cause, callee)
        if holds and is_callback:
            self.callbacks[code_id(site.file, site.call.owner), code_id(callee.file, callee.index)] = None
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
        return self._table.add(
            source, relation, code_id(target.file, target.index), evidence, doubtful, is_callback=is_callback
        )

    def unresolved_callers(self) -> dict[str, tuple[str, ...]]:
        """The keys of the definitions with an unresolved call, for each name that one of the project's methods has."""
        found: dict[str, list[str]] = {
            name: [] for name in self.unresolved if self._evaluator.project.lookup(member_key(name))
        }
        for owner, name in self.open_calls:
            if name in found and owner != MODULE:
                found[name].append(self._file.definitions[owner].key)
        return {name: tuple(keys) for name, keys in found.items() if keys}


def _is_surely_foreign(callee: Value) -> bool:
    return type(callee) is Foreign and callee.certain


def _count(callees: Iterable[Class | Function]) -> int:
    return len({(callee.file, callee.index) for callee in callees})
