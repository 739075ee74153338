"""The string types that identify nodes, edges, agents' sessions and the like. No id depends on a line number."""

from hashlib import blake2b
from typing import NewType

NodeId = NewType("NodeId", str)
EdgeId = NewType("EdgeId", str)
SourceId = NewType("SourceId", str)
"""Who makes a set of claims, such as `code:app/models.py`. A source's claims are replaced together."""

SessionId = NewType("SessionId", str)
AgentId = NewType("AgentId", str)
TurnId = NewType("TurnId", str)
CallId = NewType("CallId", str)


def node_id(kind: str, key: str) -> NodeId:
    """Builds a node's id. `key` is a path, `path#qualified.name`, or a name within a service or store."""
    return NodeId(f"{kind}:{key}")


def edge_id(source: NodeId, relation: str, target: NodeId) -> EdgeId:
    digest = blake2b(f"{source}\n{relation}\n{target}".encode(), digest_size=10)
    return EdgeId(f"edge:{digest.hexdigest()}")
