"""A patch as the converter would write it, but natively, and in the layout that `rust/canonical.rs` reads."""

from attrs import fields_dict

from graphlin._native import RecordWriter
from graphlin.model.graph import Edge, Evidence, Node
from graphlin.model.patch import OPERATION_TAGS, Patch


def _fields(record: type) -> list[tuple[bytes, str]]:
    """Each name, after the JSON that leads up to its value."""
    opening = f'{{"op":"{OPERATION_TAGS[record]}",' if record in OPERATION_TAGS else "{"
    return [(f'{"," if at else opening}"{name}":'.encode(), name) for at, name in enumerate(fields_dict(record))]


_writer = RecordWriter([(record, _fields(record)) for record in (Evidence, Edge, Node, *OPERATION_TAGS, Patch)])


def encode_patch(patch: Patch) -> bytes:
    return _writer.encode(patch)
