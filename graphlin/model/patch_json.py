"""A patch as the converter would write it, but natively, and in the layout that `rust/canonical.rs` reads."""

from collections.abc import Iterable
from io import BytesIO
from itertools import islice

from attrs import fields_dict

from graphlin._native import RecordWriter
from graphlin.model.graph import Edge, Evidence, Node
from graphlin.model.patch import OPERATION_TAGS, Operation, Patch

_PIECE = 128


def _fields(record: type) -> list[tuple[bytes, str]]:
    """Each name, after the JSON that leads up to its value."""
    opening = f'{{"op":"{OPERATION_TAGS[record]}",' if record in OPERATION_TAGS else "{"
    return [(f'{"," if at else opening}"{name}":'.encode(), name) for at, name in enumerate(fields_dict(record))]


_writer = RecordWriter([(record, _fields(record)) for record in (Evidence, Edge, Node, *OPERATION_TAGS)])


def encode_patch(patch: Patch) -> bytes:
    return encode_operations(patch.base_revision, patch.operations)[0]


def encode_operations(base_revision: int, operations: Iterable[Operation]) -> tuple[bytes, int]:
    """Gives their number too. It takes a few at a time, so that a first scan's megabytes are never held twice."""
    text, rest, count = BytesIO(), iter(operations), 0
    text.write(b'{"base_revision":%d,"operations":[' % base_revision)
    while piece := tuple(islice(rest, _PIECE)):
        text.writelines((b"," if count else b"", _writer.encode(piece)))
        count += len(piece)
    text.write(b"]}")
    return text.getvalue(), count
