"""Answers the viewer's requests for scenes, searches and changes. They come many a second, so results are cached."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from threading import Lock

from attrs import evolve, field, frozen

from graphlin.core.compare.diff import Change
from graphlin.core.compare.formatting import DiffSide, EditDetector
from graphlin.core.govern.rules import Rules, Severity, parse_rules
from graphlin.core.govern.violations import RulesVerdict, Violation, judge
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.index import RevisionIndex
from graphlin.core.queries.covering import covering_tests
from graphlin.core.queries.impact import contents, impact, through_data
from graphlin.core.queries.results import PossibleUses
from graphlin.core.queries.search import search as search_words
from graphlin.core.views.arrows import arrow_id, is_drawable
from graphlin.core.views.draw import Baseline, Changes, compare, draw, of_files_alone
from graphlin.core.views.inspection import InspectedEdge, Inspection, NodeLabel, inspect_edges, inspect_node
from graphlin.core.views.recorded import tree_for
from graphlin.core.views.scene import Scene, ViewFilter, Viewpoint
from graphlin.core.views.tree import BoxPath, Tree, box_paths_to
from graphlin.core.views.visible import VisibleBoxes
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind
from graphlin.model.ids import EdgeId, NodeId
from graphlin.workspace.baseline import committed, present, trial_of
from graphlin.workspace.possible_uses import possible_uses
from graphlin.workspace.roadmap import roadmap_violations
from graphlin.workspace.unread import judge_unread
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.revision import FilesAt

_MAX_SEARCH_HITS = 30
_MAX_LISTED = 500
_MAX_PLACED = 200

_committed: dict[object, EditDetector] = {}
_reading_commit = Lock()


@frozen
class Since:
    """The baseline that changes are shown against: an earlier revision or, if `ref` is given, a git ref."""

    revision: int = 0
    ref: str | None = None


@frozen
class ViewRequest:
    """What the browser sends to ask for a scene, a search or a list of changes. Each uses the fields that it needs."""

    viewpoint: Viewpoint = field(factory=Viewpoint)
    revision: int | None = None
    baseline: Since | None = None
    ids: tuple[str, ...] = ()
    text: str = ""


@frozen
class ListedDependent:
    node: NodeLabel
    distance: int


@frozen
class DependentList:
    """The nearest nodes that depend on those selected in the viewer, and whether the list is complete."""

    listed: Sequence[ListedDependent]
    is_complete: bool
    possible_uses: PossibleUses


@frozen
class ListedChange:
    change: Change
    node: NodeLabel


@frozen
class ChangeList:
    """How many nodes and edges were added, removed or modified since the baseline, listing the first nodes."""

    nodes: Mapping[Change, int]
    edges: Mapping[Change, int]
    listed: Sequence[ListedChange]


@frozen
class PlacedViolation:
    """A broken rule, with the ids of the boxes or arrows on which the viewer marks it."""

    violation: Violation
    on: Sequence[str]


@frozen
class ViolationList:
    """The rule violations for the viewer to mark, up to a limit, and their total; or why the rules cannot be read."""

    count: int
    placed: Sequence[PlacedViolation]
    problem: str | None = None
    notes: Sequence[str] = ()
    """Why the rules may check less than they seem to, such as a selector that matches nothing."""


def scene(view: WorkspaceView, request: ViewRequest) -> Scene:
    graph, lens = view.graph_at(request.revision), request.viewpoint.lens
    baseline = None
    if request.baseline:
        before, found = _changes_since(view, request.baseline, graph)
        baseline = Baseline(tree_of(before, lens), found)
    return draw(tree_of(graph, lens), request.viewpoint, baseline)


def trails(view: WorkspaceView, request: ViewRequest) -> dict[str, list[BoxPath]]:
    trees = [tree_of(graph, request.viewpoint.lens) for graph in _graphs(view, request)]
    return {
        id: box_paths_to(next((tree for tree in trees if tree.index.node(NodeId(id))), trees[0]), NodeId(id))
        for id in request.ids[:_MAX_LISTED]
    }


def search(view: WorkspaceView, request: ViewRequest) -> list[NodeLabel]:
    found = search_words(RevisionIndex(view.graph_at(request.revision)), request.text)
    return [NodeLabel.of(node) for node in found[:_MAX_SEARCH_HITS]]


def node(view: WorkspaceView, request: ViewRequest) -> Inspection | None:
    found = (inspect_node(graph, NodeId(id)) for graph in _graphs(view, request) for id in request.ids)
    return next(filter(None, found), None)


def edges(view: WorkspaceView, request: ViewRequest) -> list[InspectedEdge]:
    found = (inspect_edges(graph, [*map(EdgeId, request.ids)]) for graph in _graphs(view, request))
    return next(filter(None, found), [])


def dependents(view: WorkspaceView, request: ViewRequest) -> DependentList:
    index, ids = RevisionIndex(view.graph_at(request.revision)), [*map(NodeId, request.ids)]
    changed, hits = contents(index, ids), impact(index, ids, limit=_MAX_LISTED + 1)
    reached = [(hit.node, hit.distance) for hit in (*hits, *through_data(index, changed))]
    covering = (each for each in covering_tests(index, changed) if not each.is_guess)
    reached += ((test, each.distance) for each in covering for test in each.functions)
    nearest = {node.id: ListedDependent(NodeLabel.of(node), distance) for node, distance in reversed(reached)}
    listed = [nearest[id] for id in dict.fromkeys(node.id for node, _ in reached)]
    users = sum(hit.distance == 1 and not index.is_in_test(hit.node.id) for hit in hits)
    selected = [(node, users) for node in map(index.node, ids) if node and index.graph is view.graph]
    return DependentList(listed[:_MAX_LISTED], len(listed) <= _MAX_LISTED, possible_uses(view, index, selected))


def changes(view: WorkspaceView, request: ViewRequest) -> ChangeList:
    graph = view.graph_at(request.revision)
    found = _changes_since(view, request.baseline, graph)[1] if request.baseline else Changes((), ())
    listed = [ListedChange(change, NodeLabel.of(node)) for change, node in found.nodes[:_MAX_LISTED]]
    return ChangeList(Counter(each for each, _ in found.nodes), Counter(each for each, _ in found.edges), listed)


def violations(view: WorkspaceView, request: ViewRequest) -> ViolationList:
    graph = view.graph_at(request.revision)
    try:
        rules = parse_rules(view.config.rules)
    except UserError as error:
        return ViolationList(0, [], str(error))
    if rules.can_fail and not view.policy.read_source:
        return ViolationList(0, [], notes=["With read_source off there are no edges, so no rule is checked"])
    roadmap = roadmap_violations(view, rules.roadmap, None) if rules.roadmap is Severity.ERROR else ()
    unread, unchecked = judge_unread(view, graph, rules, None) if graph is view.graph else ((), ())
    verdict = _judged(graph, graph.revision, rules, (*unread, *roadmap))
    placed = []
    if verdict.violations:
        visible = VisibleBoxes(tree_of(graph, request.viewpoint.lens), request.viewpoint)
        placed = [PlacedViolation(each, _place(visible, each.subject)) for each in verdict.violations[:_MAX_PLACED]]
    # Until the first scan ends, a selector may only seem to match nothing.
    return ViolationList(len(verdict.violations), placed, notes=[*verdict.notes, *unchecked] if view.artifacts else ())


def forget_commit() -> None:
    """Drop the cached git commit that changes are shown against, since it holds source text."""
    with _reading_commit:
        _committed.clear()
    _compared_by_text.cache_clear()


def tree_of(graph: Graph, lens: ViewFilter) -> Tree:
    return _tree(graph, graph.revision, lens)


@lru_cache(4)
def _tree(graph: Graph, revision: int, lens: ViewFilter) -> Tree:
    return tree_for(RevisionIndex(graph, with_development=lens.development), lens)


def _commit_at(view: WorkspaceView, ref: str) -> EditDetector:
    files = FilesAt(view.project.root, ref)
    # A branch moves on, so what is kept goes by its commit.
    key = (view.project.root, files.commit, view.policy.read_source, view.state.summary.packs, *view.config.exclude)
    if known := _committed.get(key):
        return known
    trial = trial_of(view)  # It waits for the writer, which may itself wait for the lock below.
    with _reading_commit:
        if key not in _committed:
            _committed.clear()
            _committed[key] = EditDetector(committed(view, files, trial))
        return _committed[key]


def _graphs(view: WorkspaceView, request: ViewRequest) -> list[Graph]:
    """Give the graphs in which to look a node up: the one shown, then the baseline, which has removed nodes."""
    graphs = [view.graph_at(request.revision)]
    if since := request.baseline:
        graphs.append(view.graph_at(since.revision) if since.ref is None else _commit_at(view, since.ref).before.graph)
    return graphs


def _changes_since(view: WorkspaceView, since: Since, after: Graph) -> tuple[Graph, Changes]:
    """Give the baseline's graph, and the changes from it to `after`."""
    if since.ref is None:
        before = view.graph_at(since.revision)
        return before, _compared(before, before.revision, after, after.revision)
    commit = _commit_at(view, since.ref)
    before = commit.before.graph
    if after is view.graph:
        return before, _compared_by_text(commit, present(view, after), view.state.summary.generation, after.revision)
    return before, of_files_alone(_compared(before, before.revision, after, after.revision))


@lru_cache(1)
def _compared_by_text(commit: EditDetector, after: DiffSide, generation: int, revision: int) -> Changes:
    """Compare a commit with the present, using their files' text to tell edits from reformatting."""
    paths = (module.path or "" for module in after.graph.nodes_of_kind(Kind.MODULE))
    edited = [path for path in paths if commit.before.version_of(path) != after.version_of(path)]
    return of_files_alone(compare(commit.before.graph, after.graph, commit.judge(after), edited))


@lru_cache(1)
def _compared(before: Graph, base: int, after: Graph, revision: int) -> Changes:
    return compare(before, after)


@lru_cache(1)
def _judged(graph: Graph, revision: int, rules: Rules, others: Sequence[Violation]) -> RulesVerdict:
    """Check the rules for the viewer. Cycles and orphans count only as errors: as warnings they would fill the map."""
    cycles, orphans = (level if level is Severity.ERROR else Severity.OFF for level in (rules.cycles, rules.orphans))
    # An exemption that only a cycle needs would otherwise be said to exempt nothing.
    verdict = judge(
        graph, evolve(rules, cycles=rules.cycles if rules.exempt else cycles, orphans=orphans), others=others
    )
    shown = [each for each in verdict.violations if each.rule != "cycles" or cycles is Severity.ERROR]
    return evolve(verdict, violations=shown)


def _place(visible: VisibleBoxes, subject: str) -> list[str]:
    """Give the ids of the visible boxes or arrows on which to mark the node or edge that breaks a rule."""
    if not (edge := visible.tree.index.graph.edge(EdgeId(subject))):
        return visible.holders(NodeId(subject))
    arrows = [arrow_id(pair) for pair in visible.lift(edge) if is_drawable(visible.boxes, pair)]
    return arrows or visible.holders(edge.source)
