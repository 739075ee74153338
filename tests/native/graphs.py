"""Small graphs written by their ids."""

from graphlin.core.graph.graph import Graph
from graphlin.model.graph import Basis, Edge, Evidence, Kind, Node, Relation
from graphlin.model.ids import edge_id
from graphlin.model.patch import Patch, UpsertEdge, UpsertNode

FILE_KINDS = ("folder", "module", "class", "function")


def cite(path, line=1, basis=Basis.PARSED, hash="h"):
    return (Evidence(path, line, line, hash, basis),)


def path_of(id):
    kind, _, key = id.partition(":")
    return key.partition("#")[0] if kind in FILE_KINDS else None


def node(id, **fields):
    """Its kind, name, path and, for a definition, its parent follow from the id."""
    kind, _, key = id.partition(":")
    path, name = path_of(id), key.rpartition("#" if "#" in key else "/")[2]
    parent = f"module:{path}" if "#" in key else None
    implied = {"name": name, "parent": parent, "path": path, "evidence": cite(path or "compose.yaml")}
    return Node(id=id, kind=Kind(kind), **implied | fields)


def edge(source, relation, target, line=1, **fields):
    implied = {"evidence": cite(path_of(source) or "compose.yaml", line)}
    return Edge(edge_id(source, relation, target), source, target, Relation(relation), **implied | fields)


def graph_of(*elements):
    graph = Graph()
    graph.apply(Patch(0, tuple(UpsertNode(item) if isinstance(item, Node) else UpsertEdge(item) for item in elements)))
    return graph
