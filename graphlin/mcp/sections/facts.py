"""The recorded facts: first those that need another look."""

from collections.abc import Iterator

from graphlin.core.render.facts import described_line, fact_line, tally
from graphlin.mcp.line import Line
from graphlin.model.errors import UserError

ORDER = 40

_MAX_CURRENT = 15
_FIRST = ("boundary", "invariant", "flow", "failure_point")


def lines(line: Line) -> Iterator[str]:
    try:
        facts = line.peek("facts")
    except UserError as error:
        yield f"Recorded facts are unavailable: {error}"
        return
    if stale := [fact for fact in facts if fact["stale"]]:
        yield f"Stale: {tally(stale)}. Read the code, then `record` each again or `forget` it"
        yield from (f"  {fact_line(fact)}" for fact in stale)
    if current := [fact for fact in facts if not fact["stale"]]:
        yield from [""] * bool(stale)
        yield f"Recorded by agents or people, not parsed: {tally(current)}"
        current.sort(key=lambda fact: (fact["kind"] not in _FIRST, fact["kind"] in ("relationship", "note")))
        yield from (f"  {described_line(fact)}" for fact in current[:_MAX_CURRENT])
        if len(current) > _MAX_CURRENT:
            yield f"  and {len(current) - _MAX_CURRENT:,} more; `find` lists those of a kind, as in invariant:*"
