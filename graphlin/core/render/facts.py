"""Writes recorded facts as text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from graphlin.core.graph.sentences import abridged
from graphlin.core.recorded.listing import ListedFact, RecordedBatch
from graphlin.core.render.phrases import columns, counted, listed
from graphlin.core.render.queries import cited


def fact_line(fact: ListedFact) -> str:
    """Describe a fact on one line, beginning with the name or id that `forget` takes."""
    name = f"{fact.title}  ({fact.id})" if fact.kind == "relationship" else fact.id
    return columns(name, cited(fact.evidence, 2), f"stale: {fact.stale}" if fact.stale else "")


def described_line(fact: ListedFact) -> str:
    return columns(fact_line(fact), f"[{fact.confidence}]", abridged(fact.description))


def tally(facts: Sequence[ListedFact]) -> str:
    kinds = Counter(fact.kind.replace("_", " ") for fact in facts)
    each = ", ".join(f"{kind} {count:,}" for kind, count in kinds.items())
    return counted(len(facts), "fact") + (f" ({each})" if len(kinds) > 1 else "")


def fact_list_lines(facts: Sequence[ListedFact], limit: int) -> Iterator[str]:
    if stale := [fact for fact in facts if fact.stale]:
        yield f"Stale: {tally(stale)}. `graphlin confirm ID` keeps one, and `graphlin forget ID` removes it"
        yield from listed(stale, limit, lambda fact: [described_line(fact)])
    if current := [fact for fact in facts if not fact.stale]:
        yield from ("", f"Current: {tally(current)}")
        yield from listed(current, limit, lambda fact: [described_line(fact)])


def forgotten_lines(facts: Sequence[ListedFact]) -> Iterator[str]:
    yield f"Forgot {tally(facts)}"
    yield from (f"  {fact.kind} {fact.title}" for fact in facts)


def import_lines(batch: RecordedBatch) -> Iterator[str]:
    stale = [fact for fact in batch.facts if fact.stale]
    yield f"Imported {tally(batch.facts)}" + (f"; {len(stale):,} stale" if stale else "")
    yield from (f"  {fact_line(fact)}" for fact in stale)
    yield from batch.notes
