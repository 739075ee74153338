"""An index of all current claims, both by their source and by the id of the node or edge claimed."""

from collections.abc import Iterator

from graphlin.core.graph.merge import merge
from graphlin.model.graph import Claims, Element
from graphlin.model.ids import SourceId


class ClaimIndex:
    def __init__(self) -> None:
        self._by_source: dict[SourceId, dict[str, Element]] = {}
        self.sources: dict[str, tuple[SourceId] | set[SourceId]] = {}
        """The sources that claim each id. To save memory, ids with a single source share one tuple."""

    def on(self, id: str) -> list[Element]:
        return [self._by_source[source][id] for source in sorted(self.sources.get(id, ()))]

    def merged(self) -> Iterator[tuple[str, Element]]:
        for id, sources in self.sources.items():
            yield id, self._by_source[sources[0]][id] if type(sources) is tuple else merge(self.on(id))

    def replace(self, source: SourceId, claims: Claims) -> list[str]:
        """Replaces all of a source's claims, and returns the ids whose claim was added, changed or dropped."""
        former, elements = self._by_source.pop(source, {}), _by_id(claims.elements)
        if elements:
            self._by_source[source] = elements
        if not former and self.sources.keys().isdisjoint(elements.keys()):
            self.sources.update(dict.fromkeys(elements, (source,)))
            return list(elements)
        dropped, alone = [id for id in former if id not in elements], (source,)
        for id in dropped:
            sources = self.sources.pop(id)
            if isinstance(sources, set):
                sources.remove(source)
                self.sources[id] = sources if len(sources) > 1 else (sources.pop(),)
        for id in elements:
            sources = self.sources.setdefault(id, alone)
            if isinstance(sources, set):
                sources.add(source)
            elif sources != alone:
                self.sources[id] = {*sources, source}
        return dropped + [id for id, element in elements.items() if id not in former or former[id] != element]


def _by_id(claims: tuple[Element, ...]) -> dict[str, Element]:
    elements: dict[str, Element] = {}
    for claim in claims:
        elements[claim.id] = merge((elements[claim.id], claim)) if claim.id in elements else claim
    return elements
