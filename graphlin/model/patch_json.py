"""Writes patches as JSON with the Rust extension, for speed. The result equals that of the converter in `wire`."""

from collections.abc import Iterable
from io import BytesIO
from itertools import islice

from attrs import fields_dict

from graphlin._native import RecordWriter
from graphlin.model.graph import Edge, Evidence, Node
from graphlin.model.patch import OPERATION_TAGS, Operation, Patch

_PIECE = 128


def _fields(record: type) -> list[tuple[bytes, str]]:
    """List a class's fields for the Rust writer, each with the JSON that precedes its value, such as `,"name":`."""
    opening = f'{{"op":"{OPERATION_TAGS[record]}",' if record in OPERATION_TAGS else "{"
    return [(f'{"," if at else opening}"{name}":'.encode(), name) for at, name in enumerate(fields_dict(record))]


_writer = RecordWriter([(record, _fields(record)) for record in (Evidence, Edge, Node, *OPERATION_TAGS)])


def encode_patch(patch: Patch) -> bytes:
    return encode_operations(patch.base_revision, patch.operations)[0]


def encode_operations(base_revision: int, operations: Iterable[Operation]) -> tuple[bytes, int]:
    """Encode operations as a patch and count them, a few at a time so that a large patch is never held twice."""
    text, rest, count = BytesIO(), iter(operations), 0
    text.write(b'{"base_revision":%d,"operations":[' % base_revision)
    while piece := tuple(islice(rest, _PIECE)):
        text.writelines((b"," if count else b"", _writer.encode(piece)))
        count += len(piece)
    text.write(b"]}")
    return text.getvalue(), count
