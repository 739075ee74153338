"""Finds the layering that a project's code already keeps, from which `graphlin init` proposes rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, permutations

from attrs import frozen

from graphlin.core.govern.dependencies import Dependencies, is_mention
from graphlin.core.govern.rules import EdgeSort
from graphlin.core.graph.index import Folders, RevisionIndex
from graphlin.core.graph.traversal import reachable
from graphlin.core.privacy import redact_name
from graphlin.core.queries.impact import contents
from graphlin.core.system.data.migrations import is_migration
from graphlin.model.graph import Classification, Kind, Node
from graphlin.model.ids import NodeId

_CONTAINERS = frozenset({"src", "apps", "packages", "libs", "crates", "internal"})
"""Folders whose name says nothing of what they hold."""
_LARGE_SHARE = 0.25
_MOST_UNITS = 40
_MOST_LEVELS = 3
_SMALLEST_SHARE = 0.002
_FEWEST_EDGES = 3
"""Fewer edges between two units may go one way by chance."""
_EXCEPTIONS_SHARE = 0.2
_MOST_EXCEPTIONS = 100

Weights = Counter[tuple[str, str]]
"""How many edges lead from one unit, a folder or a file, to another."""


@frozen
class OneWay:
    """A unit that does not depend on some that depend on it, apart from a number of edges."""

    lower: str
    uppers: Sequence[str]
    exceptions: int


@frozen
class Layering:
    stacks: Sequence[Sequence[Sequence[str]]]
    """For each group of code that is independent of the rest, its layers from the top down, each with its paths."""
    near_orders: Sequence[tuple[Sequence[str], int]]
    """Units that share a layer since they depend on each other, in an order that has just this many exceptions."""
    one_ways: Sequence[OneWay]
    """What holds, or nearly, among such units."""
    reaching_tests: Sequence[str]
    """The test files that would break these rules."""


def find_layering(index: RevisionIndex) -> Layering:
    product = [each for each in index.modules if "role" not in each.details and not is_migration(each.path or "")]
    folders = Folders(index, product)
    weights, of_tests = Weights(), set[tuple[str, tuple[str, str]]]()
    opened: list[NodeId | None] = [None]
    # A folder that is tied to no other, such as a back end beside its front end, may have layers within.
    for _ in range(_MOST_LEVELS):
        parts = [part for folder in opened for part in _units(folders, folder)]
        of_product, reaching = _weigh(index, parts)
        weights, of_tests = weights + of_product, of_tests | reaching
        tied = {unit for pair in of_product for unit in pair}
        opened = [part.id for part in parts if part.path not in tied and part.kind is Kind.FOLDER]
    degrees = Counter[str]()
    for pair, count in weights.items():
        degrees.update(dict.fromkeys(pair, count))
    units = sorted(sorted(degrees, key=lambda unit: (-degrees[unit], unit))[:_MOST_UNITS])
    uses = {unit: [each for each in units if weights[unit, each]] for unit in units}
    below = {unit: set(reachable(unit, uses.__getitem__)) for unit in units}
    joined = {unit: [each for each in units if weights[unit, each] or weights[each, unit]] for unit in units}
    groups = {tuple(sorted(reachable(unit, joined.__getitem__))) for unit in units}
    largest_first = sorted(groups, key=lambda group: (-sum(map(degrees.__getitem__, group)), group))
    stacks = [layers for group in largest_first if len(layers := _layers(group, below)) > 1]
    tangles = sorted({tuple(each for each in sorted(below[unit]) if unit in below[each]) for unit in units})
    orders = [_ordered(tangle, weights) for tangle in tangles if len(tangle) > 1]
    one_ways = [each for order in orders for each in _one_ways(order, weights)]
    depth = {unit: at for at, layer in enumerate(layer for stack in stacks for layer in stack) for unit in layer}
    banned = {(a, b) for a, b in permutations(depth, 2) if depth[a] > depth[b]}
    banned.update((each.lower, upper) for each in one_ways for upper in each.uppers)
    counted = ((order, *_counts(order, weights)) for order in orders if len(order) > 2)
    nearly = [(order, upward) for order, downward, upward in counted if _nearly_holds(downward, upward)]
    return Layering(stacks, nearly, one_ways, sorted({path for path, pair in of_tests if pair in banned}))


def _units(folders: Folders, folder: NodeId | None) -> Iterator[Node]:
    """The parts of a folder that could be layers. One that is large, or a mere container, gives its own parts."""
    chain, total = folders.chain(folder), folders.sizes[None]
    inside = folders.inside[chain[-1].id if chain else folder]
    subfolders = [each for each in inside if each.kind is Kind.FOLDER]
    if len(inside) - len(subfolders) > sum(folders.sizes[each.id] for each in subfolders):  # A flat package.
        yield from (each for each in inside if each.kind is Kind.MODULE and not each.name.startswith("__"))
    for each in (each for each in subfolders if folders.sizes[each.id] >= total * _SMALLEST_SHARE):
        holds_most = folders.sizes[each.id] > total * 0.8
        is_split = holds_most or each.name in _CONTAINERS or _is_large_project(folders, each)
        parts = list(_units(folders, each.id)) if is_split else []
        yield from parts if len(parts) > 1 else [each]


def _is_large_project(folders: Folders, folder: Node) -> bool:
    """Whether a folder is a large program or package of its own, as `frontend` is and `components` is not."""
    if folders.sizes[folder.id] < folders.sizes[None] * _LARGE_SHARE:
        return False
    own, others = set[object](), set[object]()
    for module in folders.modules.values():
        is_inside = f"{module.path}".startswith(f"{folder.path}/")
        (own if is_inside else others).update(module.member_of)
    names, beside = ({each.name for each in folders.inside[id]} for id in (folder.id, folder.parent))
    has_sources = "src" in names or "__init__.py" in names - beside
    return has_sources or bool(own - others)


def _can_be_named(path: str) -> bool:
    return path.isprintable() and redact_name(path, may_be_generated=True) == path


def _weigh(index: RevisionIndex, units: Sequence[Node]) -> tuple[Weights, set[tuple[str, tuple[str, str]]]]:
    """Count the edges that layers would judge. Those of tests are listed apart, each with its file."""
    units = [unit for unit in units if _can_be_named(unit.path or "")]
    unit_of = {node.id: unit.path or "" for unit in units for node in contents(index, [unit.id])}
    dependencies, weights, of_tests = Dependencies(index), Weights(), set()
    for id, unit in unit_of.items():
        for edge in index.graph.edges_to(id):
            pair = unit_of.get(edge.source, unit), unit
            is_of_job = Kind.JOB in (edge.source.partition(":")[0], id.partition(":")[0])
            if pair[0] == unit or is_of_job or edge.classification is Classification.TENTATIVE:
                continue
            if is_mention(edge) and (dependencies.import_behind(edge) or not id.startswith(f"{Kind.FUNCTION}:")):
                continue
            if dependencies.includes(edge, list(EdgeSort)):
                module = dependencies.module_of(edge.source)
                if module and module.details.get("role") == "test":
                    of_tests.add((module.path or "", pair))
                else:
                    weights[pair] += 1
    return weights, of_tests


def _layers(units: Sequence[str], below: dict[str, set[str]]) -> list[list[str]]:
    """Put each unit as low as it can go, but those that nothing depends on at the top. `below` includes the unit."""
    heights: dict[str, int] = {}
    for unit in sorted(units, key=lambda unit: len(below[unit])):
        heights[unit] = max((heights[each] + 1 for each in below[unit] if unit not in below[each]), default=0)
    top = max(heights.values())
    heights |= {unit: top for unit in units if all(unit not in below[each] or each in below[unit] for each in units)}
    return [[unit for unit in units if heights[unit] == height] for height in sorted({*heights.values()}, reverse=True)]


def _ordered(tangle: Sequence[str], weights: Weights) -> list[str]:
    """Order units that depend on each other from the top down, so that few edges point up."""

    def used_share(unit: str) -> float:
        used = sum(weights[each, unit] for each in tangle)
        return used / (used + sum(weights[unit, each] for each in tangle))

    order = sorted(tangle, key=used_share)
    for unit in order * 2:
        start = order.index(unit)
        order.remove(unit)
        costs = list(accumulate((weights[unit, each] - weights[each, unit] for each in order), initial=0))
        order.insert(start if costs[start] == min(costs) else costs.index(min(costs)), unit)
    return order


def _counts(order: Sequence[str], weights: Weights) -> tuple[int, int]:
    """How many edges point down in this order, and how many up."""
    pairs = list(combinations(order, 2))
    return sum(weights[a, b] for a, b in pairs), sum(weights[b, a] for a, b in pairs)


def _nearly_holds(downward: int, upward: int) -> bool:
    return upward <= min(downward * _EXCEPTIONS_SHARE, _MOST_EXCEPTIONS)


def _one_ways(order: Sequence[str], weights: Weights) -> Iterator[OneWay]:
    for position, lower in enumerate(order):
        users = (each for each in order[:position] if weights[each, lower] >= _FEWEST_EDGES)
        uppers = [each for each in users if _nearly_holds(weights[each, lower], weights[lower, each])]
        if kept := [each for each in uppers if not weights[lower, each]]:
            yield OneWay(lower, kept, 0)
        if broken := [each for each in uppers if weights[lower, each]]:
            yield OneWay(lower, broken, sum(weights[lower, each] for each in broken))
