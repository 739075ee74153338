"""Handles a request to trace what some code reaches. Late imports save a client of the daemon 25 ms."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from graphlin.core.queries.results import SourceLine
from graphlin.core.queries.tracing.results import Traced, TraceStep
from graphlin.core.render.traces import trace_text
from graphlin.model.graph import Evidence
from graphlin.workspace.usecases import Question, View

_BRIEF_CHARACTERS = 4_900
_MOST_WAYS = 120
_MOST_LINES = 3


@frozen
class TraceParams:
    selector: str
    to: str | None = None
    source: bool = False
    """Whether each step quotes its line."""
    brief: bool = False
    """Whether to give only as many ways as fit one reply to an agent."""


def _trace(view: View, params: TraceParams) -> Traced:
    from graphlin.core.queries.tracing.answer import Tracer

    tracer = Tracer(view.graph, view.state.gaps, view.masked_text, params.selector, params.to)
    most = len(tracer.ways.ends)
    if params.brief:
        most = min(tracer.ways.distinct, _MOST_WAYS)
        if not _fits(tracer.result(most)):
            most = min(most, tracer.ways.shortest)
        most = _fitting(tracer.result, most)
    if not params.source:
        return tracer.result(most)
    quotes = _quotes(view, tracer.result(most).steps)

    def with_source(count: int) -> Traced:
        traced = tracer.result(count)
        return evolve(traced, steps=[evolve(step, source=quotes.get(step.evidence)) for step in traced.steps])

    return with_source(_fitting(with_source, most) if params.brief else most)


def _quotes(view: View, steps: Sequence[TraceStep]) -> dict[Evidence | None, SourceLine]:
    """Quote each step's line. Where that ends with an opening bracket, the arguments on the next lines join it."""
    from graphlin.workspace.quoting import quoted, shortened

    cited = {step.evidence for step in steps if step.evidence}
    lines = {(line.path, line.line): line for line in quoted(view, cited, _MOST_LINES)}
    quotes: dict[Evidence | None, SourceLine] = {}
    for at in cited:
        numbers = range(at.start_line or 0, (at.end_line or 0) + 1)[:_MOST_LINES]
        if found := [lines[at.path, number] for number in numbers if (at.path, number) in lines]:
            joined = found if found[0].text.endswith(("(", "({")) else found[:1]
            quotes[at] = evolve(found[0], text=shortened(" ".join(line.text for line in joined)))
    return quotes


def _fits(traced: Traced) -> bool:
    return len(trace_text(traced, is_whole=False)) <= _BRIEF_CHARACTERS


def _fitting(result: Callable[[int], Traced], most: int) -> int:
    """Find the greatest number of ways with which the text fits."""
    return max(1, bisect_right(range(1, most + 1), False, key=lambda count: not _fits(result(count))))


TRACE = Question("trace", TraceParams, Traced, _trace)
