"""Python files are linked in `rust/link`. It gives what `core/link` would, with this package's resolver."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct, json

from graphlin._native import PythonLinker
from graphlin.core.extract.facts import FileFacts
from graphlin.core.extract.origin import is_test
from graphlin.core.languages.python.imports import PROGRAMS, STANDARD_LIBRARY
from graphlin.core.languages.python.manifests import ROOTS
from graphlin.core.languages.python.resolver import SAME_ITEMS, SAME_VALUE, SHARED_NAMESPACES, PythonResolver
from graphlin.core.languages.python.types import BUILTINS
from graphlin.core.link.edges import FileLinks, package_node
from graphlin.core.link.language import Package
from graphlin.core.link.outline import Outline
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Claims, Classification, Edge, Evidence, Relation, Validity
from graphlin.model.ids import EdgeId, NodeId

DIALECT = {
    "builtins": BUILTINS,
    "standard_library": STANDARD_LIBRARY,
    "shared_namespaces": SHARED_NAMESPACES,
    "programs": PROGRAMS,
    "roots_key": ROOTS,
    "opaque_types": PythonResolver.opaque_types,
    "transparent_types": {name: standing.stop for name, standing in PythonResolver.transparent_types.items()},
    "class_types": PythonResolver.class_types,
    "configured_bases": PythonResolver.configured_bases,
    "element_methods": PythonResolver.element_methods,
    "same_methods": PythonResolver.same_methods,
    "same_items": SAME_ITEMS,
    "same_value": SAME_VALUE,
}

_Cited = tuple[int, int, int, str]
_RELATIONS = {relation.value: relation for relation in Relation}
_CLASSIFICATIONS = {False: Classification.TENTATIVE, True: Classification.ACCEPTED}


class _Linked(Struct):
    """Paths, node ids and relations are given by their places among the texts."""

    texts: list[NodeId]
    edges: list[tuple[EdgeId, int, int, int, bool, list[_Cited]]]
    packages: list[tuple[str, _Cited]]
    targets: list[int]
    unresolved_imports: tuple[str, ...]
    unresolved_calls: dict[str, int]


_decode_linked = json.Decoder(_Linked).decode
_decode_outline = json.Decoder(Outline).decode


class Report(NamedTuple):
    """Of linking one file. Each part stays JSON until the process that needs it asks."""

    links_json: bytes
    outline_json: bytes
    reads_json: bytes

    @property
    def is_declined(self) -> bool:
        """Then it holds only the reads."""
        return not self.links_json

    def links(self, file: FileFacts) -> FileLinks:
        linked = _decode_linked(self.links_json)
        texts, current = linked.texts, Validity.CURRENT

        def evidence(cited: _Cited) -> Evidence:
            path, start, end, hash = cited
            return Evidence(texts[path], start, end, hash)

        nodes = [package_node(Package("python", name), evidence(cited)) for name, cited in linked.packages]
        edges = [
            Edge(
                id,
                texts[source],
                texts[target],
                _RELATIONS[texts[relation]],
                tuple(map(evidence, cited)),
                current,
                _CLASSIFICATIONS[is_accepted],
            )
            for id, source, target, relation, is_accepted, cited in linked.edges
        ]
        gaps = FileGaps(None, file.unparsed, file.damaged_lines, linked.unresolved_imports, linked.unresolved_calls)
        return FileLinks(Claims(tuple(nodes), tuple(edges)), gaps, tuple(texts[at] for at in linked.targets))

    def outline(self) -> Outline:
        return _decode_outline(self.outline_json)


class NativeLinker:
    def __init__(self, project_name: str) -> None:
        self._linker = PythonLinker(project_name, json.encode(DIALECT))

    def update(self, changes: Mapping[str, bytes | None], meanwhile: Callable[[], object]) -> dict[str, Report]:
        """Takes in encoded facts, and links those files on another core while `meanwhile` runs on this one."""
        marked = [(path, facts, is_test(path)) for path, facts in changes.items()]
        return _reports(self._linker.link(marked, list(changes), meanwhile))

    def link(self, paths: Iterable[str]) -> dict[str, Report]:
        """Like `update`, it passes over other languages' files."""
        return _reports(self._linker.link([], list(paths), tuple))


def _reports(linked: Mapping[str, Iterable[bytes]]) -> dict[str, Report]:
    return {path: Report._make(parts) for path, parts in linked.items()}
