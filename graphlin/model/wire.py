"""The one converter between model values and JSON."""

from typing import Any

from cattrs.preconf.msgspec import make_converter
from cattrs.strategies import configure_tagged_union
from msgspec.json import encode

from graphlin.model.graph import Element
from graphlin.model.patch import OPERATION_TAGS, Operation, Patch, UpsertEdge, UpsertNode

converter = make_converter()
configure_tagged_union(Operation, converter, tag_name="op", tag_generator=OPERATION_TAGS.__getitem__)


def encode_patch(patch: Patch) -> bytes:
    """What the converter gives, in half the time, and in the one layout that `rust/canonical.rs` reads quickly."""
    operations = b",".join([encode(_tagged(operation)) for operation in patch.operations])
    return b'{"base_revision":%d,"operations":[%b]}' % (patch.base_revision, operations)


def _tagged(operation: Operation) -> dict[str, object]:
    tag = OPERATION_TAGS[type(operation)]
    if isinstance(operation, UpsertNode):
        node = operation.node
        head = {"id": node.id, "kind": node.kind, "name": node.name, "parent": node.parent, "path": node.path}
        return {"op": tag, "node": _completed(head, node)}
    if isinstance(operation, UpsertEdge):
        edge = operation.edge
        head = {"id": edge.id, "source": edge.source, "target": edge.target, "relation": edge.relation}
        return {"op": tag, "edge": _completed(head, edge)}
    return {"op": tag, "id": operation.id}


def _completed(fields: dict[str, Any], element: Element) -> dict[str, Any]:
    fields["evidence"] = [
        {"path": e.path, "start_line": e.start_line, "end_line": e.end_line, "hash": e.hash, "basis": e.basis}
        for e in element.evidence
    ]
    fields["validity"] = element.validity
    fields["classification"] = element.classification
    fields["member_of"] = element.member_of
    fields["details"] = element.details
    return fields
