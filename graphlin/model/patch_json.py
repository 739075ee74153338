"""A patch as the converter would write it, but in half the time, and in the layout that `rust/canonical.rs` reads.

msgspec writes its own structs more quickly than it does attrs classes or dictionaries.
"""

from collections.abc import Callable
from itertools import starmap
from operator import attrgetter
from typing import Any

from attrs import fields_dict
from msgspec import defstruct
from msgspec.json import encode

from graphlin.model.graph import Edge, Evidence, Node
from graphlin.model.patch import OPERATION_TAGS, Patch, UpsertEdge, UpsertNode

_Evidence = defstruct("Evidence", fields_dict(Evidence), gc=False)
_evidence_fields = attrgetter(*fields_dict(Evidence))


def _writer(operation: type, field: str, element: type) -> Callable[[Any], object]:
    names = list(fields_dict(element))
    copy = defstruct(element.__name__, names, gc=False)
    tagged = defstruct(operation.__name__, [field], tag_field="op", tag=OPERATION_TAGS[operation], gc=False)
    element_of, fields_of = attrgetter(field), attrgetter(*names)

    def write(given: Any) -> object:
        written: Any = copy(*fields_of(element_of(given)))
        written.evidence = [*starmap(_Evidence, map(_evidence_fields, written.evidence))]
        return tagged(written)

    return write


def _removal(operation: Any) -> object:
    return {"op": OPERATION_TAGS[type(operation)], "id": operation.id}


_WRITERS = dict.fromkeys(OPERATION_TAGS, _removal) | {
    UpsertNode: _writer(UpsertNode, "node", Node),
    UpsertEdge: _writer(UpsertEdge, "edge", Edge),
}


def encode_patch(patch: Patch) -> bytes:
    operations = [_WRITERS[type(operation)](operation) for operation in patch.operations]
    return encode({"base_revision": patch.base_revision, "operations": operations})
