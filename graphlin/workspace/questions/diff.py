"""What the worktree has done to the architecture since a git ref."""

from collections.abc import Iterable
from typing import Literal

from attrs import asdict, frozen

from graphlin.core.compare.diff import Changed
from graphlin.core.govern.review import code_sections, reach, system_changes, system_section
from graphlin.core.govern.rules import parse_rules
from graphlin.core.govern.violations import judge
from graphlin.core.render.changes import change_picture
from graphlin.model.graph import GRAPH_FORMAT, Edge, Node
from graphlin.workspace.baseline import compare_with
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.questions.check import reading_notes
from graphlin.workspace.reading import Reading


@frozen
class _Diff:
    base: str = "HEAD"
    view: Literal["all", "system"] = "all"
    graph: bool = False
    """Whether to add every node and edge, each with its `change`."""


def answer(reading: Reading, params: Params) -> dict[str, object]:
    asked = parse_params(params, _Diff)
    rules = parse_rules(reading.config.rules)
    comparison = compare_with(reading, asked.base)
    before, after, changes = comparison.before, comparison.after, comparison.changes
    system = system_changes(before, after, changes)
    code = changes if asked.view == "all" else None
    review: dict[str, object] = {
        "format": GRAPH_FORMAT,
        "revision": reading.revision,
        "coverage": reading.coverage,
        "base": asked.base,
        "commit": comparison.commit,
        "view": asked.view,
        "sections": [system_section(before, after, system), *(code_sections(code) if code else ())],
        "violations": [item for item in judge(after, rules, (before, changes)).violations if item.new],
        "affected": reach(before, after, changes),
        "notes": reading_notes(reading),
        "picture": change_picture(system, code),
    }
    if asked.graph:
        review |= {"nodes": _marked((code or system).nodes), "edges": _marked((code or system).edges)}
    return review


def _marked(items: Iterable[Changed[Node] | Changed[Edge]]) -> list[dict[str, object]]:
    return [
        {**asdict(item.element, recurse=False), "change": item.change}
        | ({"moved_from": item.moved_from} if item.moved_from else {})
        for item in items
    ]
