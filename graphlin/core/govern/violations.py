"""Finds where a graph breaks the project's rules, and which violations are new since an earlier graph."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from attrs import evolve, frozen

from graphlin.core.compare.diff import Change, Diff
from graphlin.core.govern.audit import import_tangles, module_imports, orphans, shortest_cycle
from graphlin.core.govern.dependencies import REQUESTED_KINDS, Dependencies, is_mention
from graphlin.core.govern.rules import EdgePattern, EdgeSort, Rules, Selectors, Severity
from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.graph.reader import GraphReader
from graphlin.core.graph.sentences import noun, place_of, sentence
from graphlin.core.privacy import redact
from graphlin.core.queries.impact import acting_parts, contents
from graphlin.core.queries.selectors import select
from graphlin.model.graph import Classification, Edge, Evidence, Kind, Node, is_type_only
from graphlin.model.ids import EdgeId, NodeId, edge_id


@frozen
class Violation:
    rule: str
    """The rule's name: `layers`, `forbid-N` (counted from 1), `cycles`, `orphans`, `roadmap` or `unread`."""
    severity: Severity
    message: str
    reason: str
    subject: str
    """The id of the edge or node at fault."""
    evidence: tuple[Evidence, ...]
    new: bool = True


@frozen
class RulesVerdict:
    """The result of checking the rules: violations, new errors first, and notes on rules that match nothing."""

    violations: Sequence[Violation]
    exempted: int
    notes: Sequence[str]
    passed: bool


def judge(
    graph: GraphReader, rules: Rules, since: tuple[GraphReader, Diff] | None = None, others: Sequence[Violation] = ()
) -> RulesVerdict:
    """Checks a graph against the rules. A violation that the graph in `since` had too is not new, and fails nothing.

    `others` are violations found outside the graph, such as the roadmap's, and are added as they are.
    """
    checker = _RuleChecker(graph, rules)
    breaches, tangles, unused = [*checker.breaches()], checker.tangles(), [*checker.orphans()]
    known = _known_faults(rules, *since) if since and (breaches or tangles or unused) else set()
    found = [*breaches, *checker.cycles(tangles, known), *unused]
    violations = [*(evolve(item, new=(item.rule, item.subject) not in known) for item in found), *others]
    violations.sort(
        key=lambda item: (not item.new, item.severity, [(e.path, e.start_line or 0) for e in item.evidence])
    )
    passed = not any(item.new and item.severity is Severity.ERROR for item in violations)
    return RulesVerdict(violations, len(checker.exempted), list(checker.notes()), passed)


def new_violations(
    before: GraphReader, after: GraphReader, changes: Diff, rules: Rules, others: Sequence[Violation]
) -> RulesVerdict:
    """Checks only what a change may have broken, which is quicker than `judge`, and leaves out earlier violations."""
    modules = {item.element.id: item.change for item in changes.nodes if item.element.kind is Kind.MODULE}
    imports = (item for item in changes.edges if item.element.source in modules and item.element.target in modules)
    changed = {item.change for item in imports} | set(modules.values())
    may_close_a_cycle = changes.moves or not changed <= {Change.UNCHANGED, Change.REMOVED}
    verdict = judge(
        after, rules if may_close_a_cycle else evolve(rules, cycles=Severity.OFF), (before, changes), others
    )
    return evolve(verdict, violations=[item for item in verdict.violations if item.new])


def reasons(verdict: RulesVerdict, most: int = 10) -> dict[str, str]:
    """Describes the first few newly broken rules in a line each, to tell an agent why it is refused."""

    def line(item: Violation) -> str:
        places = [place_of(cited.path, cited.start_line) for cited in item.evidence[:1]]
        return ": ".join((*places, f"{item.message}. {item.reason} ({item.rule})"))

    errors = [item for item in verdict.violations if item.new and item.severity is Severity.ERROR]
    more = {"more": f"{len(errors) - most:,} more, which `graphlin check` lists"} if len(errors) > most else {}
    return {f"{item.rule} {item.subject}": line(item) for item in errors[:most]} | more


def _known_faults(rules: Rules, before: GraphReader, changes: Diff) -> set[tuple[str, str]]:
    """The earlier graph's violations, under today's ids so that moving code does not make them new."""
    moves = changes.moves

    def renamed(id: str) -> str:
        if edge := before.edge(EdgeId(id)):
            return edge_id(moves.get(edge.source, edge.source), edge.relation, moves.get(edge.target, edge.target))
        return moves.get(NodeId(id), id)

    checker = _RuleChecker(before, rules)
    faults = [(item.rule, item.subject) for item in (*checker.breaches(), *checker.orphans())]
    faults += (("cycles", edge.id) for tangle in checker.tangles() for edge in tangle)
    return {(rule, renamed(subject)) for rule, subject in faults}


@frozen
class _Selection:
    """The nodes that one side of a dependency rule matches. `services` is set if it names nothing but services."""

    ids: frozenset[NodeId]
    services: frozenset[NodeId]
    named: frozenset[NodeId]
    """The jobs and tables that a selector names as such, and not as a part of something else."""
    served: frozenset[NodeId]
    """What lies in the services and entry points that a selector names. A layer of those is about requests."""


class _Breach(NamedTuple):
    """An edge that goes against a rule, with the rule's two sides."""

    rule: str
    edge: Edge
    reason: str
    sources: _Selection
    targets: _Selection


def _is_judged(edge: Edge, sources: _Selection, targets: _Selection) -> bool:
    """Whether a rule is about an edge. A job's edges and a foreign key tie no code together, so it must name them."""
    needs_source = edge.source.startswith((f"{Kind.JOB}:", f"{Kind.TABLE}:"))
    needs_target = edge.target.startswith(f"{Kind.JOB}:")
    return (not needs_source or edge.source in sources.named) and (not needs_target or edge.target in targets.named)


class _RuleChecker:
    def __init__(self, graph: GraphReader, rules: Rules) -> None:
        self._index = RevisionIndex(graph)
        self._rules = rules
        self._dependencies = Dependencies(self._index)
        self._select = cache(lambda selector: select(graph, selector))
        self._scope = cache(self._make_scope)
        self.exempted: dict[str, EdgePattern] = {}

    def breaches(self) -> Iterator[Violation]:
        breaches = {(each.rule, each.edge.id): each for each in (*self._forbidden(), *self._upward())}
        for rule, edge, reason, sources, targets in breaches.values():
            is_sure = edge.classification is Classification.ACCEPTED
            fails = is_sure
            if is_mention(edge):
                statement = self._dependencies.import_behind(edge)
                if statement and (rule, statement.id) in breaches:
                    continue  # An import stands for all uses of what it brings in.
                fails = is_sure and self._mention_fails(edge, sources, targets)
            if not self._is_exempt(edge):
                severity = Severity.ERROR if fails else Severity.WARNING
                yield Violation(rule, severity, self._describe(edge, is_sure), reason, edge.id, edge.evidence)

    def _mention_fails(self, edge: Edge, sources: _Selection, targets: _Selection) -> bool:
        """Whether a use with no import of its own is an error. A rule between whole files only warns of one of data."""
        home, away = map(self._dependencies.module_of, (edge.source, edge.target))
        joins_files = home and away and home.id in sources.ids and away.id in targets.ids
        return not is_type_only(edge) and (edge.target.startswith(f"{Kind.FUNCTION}:") or not joins_files)

    def tangles(self) -> list[list[Edge]]:
        if self._rules.cycles is Severity.OFF:
            return []
        with_types = EdgeSort.TYPES not in self._rules.ignore_edges
        imports = (edge for edge in module_imports(self._index) if with_types or not is_type_only(edge))
        tangled = [edge for tangle in import_tangles(imports) for edge in tangle]
        return import_tangles(edge for edge in tangled if not self._is_exempt(edge))

    def cycles(self, tangles: list[list[Edge]], known: set[tuple[str, str]]) -> Iterator[Violation]:
        """Yields a violation for each group of modules that import each other, showing one short cycle in it."""
        for tangle in tangles:
            culprit = next((edge for edge in tangle if ("cycles", edge.id) not in known), tangle[0])
            cycle = shortest_cycle(tangle, culprit)
            ring = " → ".join(noun(self._node(edge.source)) for edge in (*cycle, culprit))
            size = len({edge.source for edge in tangle})
            evidence = tuple(item for edge in cycle for item in edge.evidence[:1])
            reason = f"{size:,} modules depend on each other"
            yield Violation("cycles", self._rules.cycles, f"import cycle: {ring}", reason, culprit.id, evidence)

    def orphans(self) -> Iterator[Violation]:
        for module in orphans(self._index) if self._rules.orphans is not Severity.OFF else ():
            reason = "Nothing on the map uses it, and it uses nothing of the project"
            message = f"{noun(module)} is an orphan"
            yield Violation("orphans", self._rules.orphans, message, reason, module.id, module.evidence)

    def notes(self) -> Iterator[str]:
        patterns = (*self._rules.forbid, *self._rules.exempt)
        uses = [("layers", selector) for layer in self._rules.layers for selector in layer]
        uses += ((rule.name, selector) for rule in patterns for selector in (*rule.sources, *rule.targets))
        idle = ((name, selector) for name, selector in uses if not self._select(selector))
        yield from (f"{name}: {redact(selector)!r} matches nothing" for name, selector in idle)
        needed = set(self.exempted.values())
        yield from (f"{rule.name} exempts nothing" for rule in self._rules.exempt if rule not in needed)

    def _forbidden(self) -> Iterator[_Breach]:
        for rule in self._rules.forbid:
            reason = rule.reason or f"{', '.join(rule.sources)} may not reach {', '.join(rule.targets)}"
            sources, targets = self._scope(rule.sources), self._scope(rule.targets)
            for id in sorted(targets.ids):
                for edge in self._index.graph.edges_to(id):
                    fits = self._fits(edge, rule) and self._crosses(edge, rule) and _is_judged(edge, sources, targets)
                    if fits and self._dependencies.includes(edge, rule.ignore_edges):
                        yield _Breach(rule.name, edge, reason, sources, targets)

    def _upward(self) -> Iterator[_Breach]:
        """Yields the edges that point from a layer to one above it. A node in several layers counts in the smallest."""
        layers = self._rules.layers
        by_size = sorted(enumerate(map(self._scope, layers)), key=lambda pair: -len(pair[1].ids))
        depth = {id: index for index, scope in by_size for id in scope.ids}
        for id in sorted(depth):
            for edge in self._index.graph.edges_to(id):
                if depth.get(edge.source, 0) > depth[id]:
                    lower, upper = layers[depth[edge.source]], layers[depth[id]]
                    sources, targets = self._scope(lower), self._scope(upper)
                    ignored = self._rules.ignore_edges - ({EdgeSort.NETWORK} if id in targets.served else set())
                    if _is_judged(edge, sources, targets) and self._dependencies.includes(edge, ignored):
                        reason = f"{', '.join(lower)} may not depend on {', '.join(upper)}, which is above it"
                        yield _Breach("layers", edge, reason, sources, targets)

    def _fits(self, edge: Edge, pattern: EdgePattern) -> bool:
        source, target = self._scope(pattern.sources), self._scope(pattern.targets)
        holds_for_source = not (source.services and edge.member_of and source.services.isdisjoint(edge.member_of))
        ends_fit = edge.source in source.ids and edge.target in target.ids
        return edge.relation in pattern.relations and ends_fit and holds_for_source

    def _crosses(self, edge: Edge, rule: EdgePattern) -> bool:
        """Whether an edge goes between a dependency rule's two sides, rather than within code that belongs to both."""
        source, target = self._scope(rule.sources), self._scope(rule.targets)
        if not target.services:
            return edge.source not in target.ids or edge.target not in source.ids
        acting = set(acting_parts(self._index, edge.source, edge))
        actors = acting & source.services if source.services else acting
        return not actors or not actors.issubset(self._index.parts_of(edge.target))

    def _is_exempt(self, edge: Edge) -> bool:
        excuse = next((rule for rule in self._rules.exempt if self._fits(edge, rule)), None)
        if excuse:
            self.exempted[edge.id] = excuse
        return excuse is not None

    def _make_scope(self, selectors: Selectors) -> _Selection:
        nodes = [node for selector in selectors for node in self._select(selector)]
        ids = [node.id for node in nodes]
        services = ids if all(node.kind in RUNNING_KINDS for node in nodes) else ()
        alone = [found for found in map(self._select, selectors) if len({node.kind for node in found}) == 1]
        serving = (node.id for found in alone for node in found if node.kind in (*RUNNING_KINDS, *REQUESTED_KINDS))
        served = frozenset(node.id for node in contents(self._index, serving))
        named = frozenset(node.id for found in alone for node in found if node.kind in (Kind.JOB, Kind.TABLE))
        return _Selection(frozenset(node.id for node in contents(self._index, ids)), frozenset(services), named, served)

    def _describe(self, edge: Edge, is_sure: bool) -> str:
        source = self._node(edge.source)
        parts = [self._node(part).name for part in acting_parts(self._index, source.id, edge) if part != source.id]
        words = sentence(source, edge.relation, self._node(edge.target), "" if is_sure else "probably")
        return f"in {', '.join(parts)}, {words}" if parts else words

    def _node(self, id: NodeId) -> Node:
        return next(self._index.lineage(id))
