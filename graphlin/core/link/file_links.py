"""What linking one file gives, and the short form of it that tells which services run what."""

from collections.abc import Mapping

from attrs import frozen
from isal import isal_zlib as zlib
from msgspec import Struct, msgpack

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import code_id
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import (
    Edge,
    Node,
    Relation,
    is_callback,
    is_type_only,
)
from graphlin.model.ids import NodeId


@frozen
class FileLinks:
    """The edges that linking one file gave, and what it could not resolve."""

    edges: tuple[Edge, ...] = ()
    packages: tuple[Node, ...] = ()
    gaps: FileGaps = FileGaps()  # noqa: RUF009
    targets: tuple[NodeId, ...] = ()
    """The modules, folders and packages that the file imports, apart from those of which it takes only types."""
    open_calls: tuple[tuple[NodeId, NodeId], ...] = ()
    """The calls that were not resolved, each as its caller and the `any_method` of its name. See `writer_key` too."""
    tests: frozenset[NodeId] = frozenset()
    """The functions that the language marks as tests."""
    callbacks: tuple[tuple[NodeId, NodeId], ...] = ()
    """Each helper with a function that this file hands it, whether or not an edge joins them."""
    aliases: frozenset[int] = frozenset()
    """The bindings that were written like constants, but are only other names for functions, classes or modules."""
    mentions: Mapping[tuple[NodeId, NodeId], bool] = {}
    """The ends of each edge that only names its target, and whether that may explain a target which has no caller."""


def any_method(callee: str) -> NodeId:
    """An id that stands for every method with the same name as this one."""
    return NodeId(f".{callee.rpartition('#')[2].partition('(')[0].rpartition('.')[2]}")


def writer_key(function: NodeId) -> NodeId:
    """An id whose one caller, in `FileUses`, is the code that wrote this anonymous function or one around it."""
    return NodeId(f"<{function}")


def naming_key(definition: NodeId) -> NodeId:
    """An id whose callers, in `FileUses`, are the code that names a definition without calling it or passing it."""
    return NodeId(f"<<{definition}")


def writers_in(file: FileFacts) -> list[tuple[NodeId, NodeId]]:
    writers: dict[int, int] = {}
    for index, definition in enumerate(file.definitions):
        if definition.is_anonymous or definition.parent in writers:
            writers[index] = definition.parent if definition.is_anonymous else writers[definition.parent]
    return [(code_id(file, writer), writer_key(code_id(file, index))) for index, writer in writers.items()]


class FileUses(Struct, array_like=True, frozen=True, gc=False):
    """What a file imports and what its code may run, which together say which services run what."""

    imports: tuple[NodeId, ...]
    _calls: bytes

    @classmethod
    def of(cls, links: FileLinks) -> "FileUses":
        edges = (edge for edge in links.edges if edge.relation is Relation.CALLS or _may_run(edge))
        calls = [(edge.source, edge.target) for edge in edges if edge.source != edge.target and not is_callback(edge)]
        mentions = links.mentions
        calls = [(a, naming_key(b) if (a, b) in mentions else b) for a, b in calls if mentions.get((a, b), True)]
        calls = [call for call in (*calls, *links.callbacks, *links.open_calls) if call[0] not in links.tests]
        return cls(links.targets, zlib.compress(msgpack.encode(calls), 1))

    def calls(self) -> list[tuple[NodeId, NodeId]]:
        """Each caller with what it calls, or passes on to be called."""
        return _decode_calls(zlib.decompress(self._calls))


def _may_run(edge: Edge) -> bool:
    return edge.target.startswith(("function:", "constant:")) and not is_type_only(edge)


_decode_calls = msgpack.Decoder(list[tuple[NodeId, NodeId]]).decode
