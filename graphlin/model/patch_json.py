"""A patch as the converter would write it, but natively, and in the layout that `rust/canonical.rs` reads."""

from io import BytesIO

from attrs import fields_dict

from graphlin._native import RecordWriter
from graphlin.model.graph import Edge, Evidence, Node
from graphlin.model.patch import OPERATION_TAGS, Patch

_PIECE = 128


def _fields(record: type) -> list[tuple[bytes, str]]:
    """Each name, after the JSON that leads up to its value."""
    opening = f'{{"op":"{OPERATION_TAGS[record]}",' if record in OPERATION_TAGS else "{"
    return [(f'{"," if at else opening}"{name}":'.encode(), name) for at, name in enumerate(fields_dict(record))]


_writer = RecordWriter([(record, _fields(record)) for record in (Evidence, Edge, Node, *OPERATION_TAGS)])


def encode_patch(patch: Patch) -> bytes:
    """A piece at a time, so that the megabytes of a first scan are never held twice."""
    text, operations = BytesIO(), patch.operations
    text.write(b'{"base_revision":%d,"operations":[' % patch.base_revision)
    for start in range(0, len(operations), _PIECE):
        text.writelines((b"," if start else b"", _writer.encode(operations[start : start + _PIECE])))
    text.write(b"]}")
    return text.getvalue()
