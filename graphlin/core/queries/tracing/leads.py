"""Finds the unresolved calls in traced code that may hide a step. They match by name alone, so none is followed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from graphlin.core.graph.traversal import reachable
from graphlin.core.queries.lookups import mention
from graphlin.core.queries.tracing.results import UnresolvedLead
from graphlin.core.queries.tracing.search import Goal, Visit, explore, is_effect, starts_in
from graphlin.core.queries.tracing.steps import Stepper, is_inlined, is_within
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Evidence, Kind, Node, short_name

_MOST_CALLS = 30
"""A name with more unresolved calls in the project, such as `filter`, is mostly a library's."""
_MOST_FILES = 60

ReadText = Callable[[str], bytes | None]


def unresolved_leads(
    stepper: Stepper, visits: Sequence[Visit], target: Goal | None, gaps: Mapping[str, FileGaps], read: ReadText
) -> list[UnresolvedLead]:
    """List the nearest unresolved calls that bear the name of a function that leads to the target, or any effect."""
    index, is_goal = stepper.index, target or is_effect
    code = {visit.node.id: visit for visit in reversed(visits) if visit.node.kind is Kind.FUNCTION}
    paths = [path for path in dict.fromkeys(visit.node.path or "" for visit in visits) if path in gaps][:_MOST_FILES]
    totals: Counter[str] = Counter()
    for found in gaps.values():
        totals.update(found.unresolved_calls)
    names = {name for path in paths for name in gaps[path].unresolved_calls if target or totals[name] <= _MOST_CALLS}
    namesakes: defaultdict[str, list[Node]] = defaultdict(list)
    for node in index.of_kind(Kind.FUNCTION) if names else ():
        if short_name(node) in names and node.id not in code and not (is_inlined(node) or index.is_in_test(node.id)):
            namesakes[short_name(node)].append(node)
    calls = []
    by_file: defaultdict[str | None, list[Visit]] = defaultdict(list)
    for visit in code.values():
        by_file[visit.node.path].append(visit)
    for path in paths:
        for name, line in _calls_of(namesakes.keys() & gaps[path].unresolved_calls, path, read):
            if caller := min(
                (each for each in by_file[path] if is_within(Evidence(path, line), each.node)), key=_size, default=None
            ):
                calls += [(caller, line, node) for node in namesakes[name] if _may_call(stepper, caller, node)]
    leading = _leading(explore(stepper, starts_in(stepper, [node for _, _, node in calls]), is_goal), is_goal)
    leads: dict[str, UnresolvedLead] = {}
    for caller, line, node in sorted(calls, key=lambda call: (totals[short_name(call[2])] > _MOST_CALLS, call[0].cost)):
        if node.id in leading:
            named = next((each.node for each in caller.way() if not is_inlined(each.node)), caller.node)
            named = named if named.path == caller.node.path else caller.node
            leads.setdefault(short_name(node), UnresolvedLead(mention(index, named), line, mention(index, node)))
    return list(leads.values())


def _calls_of(names: set[str], path: str, read: ReadText) -> Iterator[tuple[str, int]]:
    """Find the lines on which these methods are called, since a file's gaps hold only their names."""
    if names:
        call = re.compile(rf"(?:\.|::|^\s*)({'|'.join(map(re.escape, sorted(names)))})\s*[(<]")
        for number, line in enumerate((read(path) or b"").decode(errors="replace").split("\n"), 1):
            yield from ((name, number) for name in call.findall(line))


def _size(visit: Visit) -> int:
    span = visit.node.evidence[0]
    return (span.end_line or 0) - (span.start_line or 0)


def _may_call(stepper: Stepper, caller: Visit, node: Node) -> bool:
    """Whether two functions are in one language, and may run in one service."""
    languages = {each.details.get("language") for id in (caller.node.id, node.id) for each in stepper.index.lineage(id)}
    here, there = caller.step.to.services, stepper.position(node).services
    return not set(here).isdisjoint(there) if here and there else len(languages - {None}) <= 1


def _leading(visits: Sequence[Visit], is_goal: Goal) -> set[str]:
    """Give the ids of the visited nodes from which a goal can be reached."""
    earlier: defaultdict[Visit | None, list[Visit | None]] = defaultdict(list)
    for visit in visits:
        earlier[visit].append(visit.before)
        if is_goal(visit) or visit.best:
            earlier[None if is_goal(visit) else visit.best].append(visit)
    return {visit.node.id for visit in reachable(None, earlier.__getitem__) if visit}
