"""Graphs built by hand, for the tests of views."""

from posixpath import basename, dirname

from graphlin.core.graph.graph import Graph
from graphlin.model.graph import Edge, Evidence, Kind, Node, Relation
from graphlin.model.ids import edge_id
from graphlin.model.patch import Patch, UpsertEdge, UpsertNode


class Sketch:
    """Makes nodes from their ids, with the folders and modules that hold them."""

    def __init__(self):
        self.nodes = {}
        self.edges = {}

    def node(self, id, *, line=1, hash="h", parent=None, **fields):
        kind, _, key = id.partition(":")
        path, _, name = key.partition("#")
        if kind in ("class", "function", "constant"):
            parent = parent or f"module:{path}"
        elif kind in ("folder", "module"):
            name, parent = basename(path), f"folder:{dirname(path)}" if dirname(path) else None
        else:
            name, path = key.split("/", 1)[-1], None
        if parent and parent not in self.nodes:
            self.node(parent)
        evidence = (Evidence(path or "compose.yaml", line, line, hash),)
        self.nodes[id] = Node(id, Kind(kind), name, parent, path, evidence, **fields)
        return self

    def edge(self, source, relation, target, *, line=1, **fields):
        for end in (source, target):
            if end not in self.nodes:
                self.node(end)
        id = edge_id(source, relation, target)
        evidence = (Evidence(self.nodes[source].path or "compose.yaml", line, line, "h"),)
        self.edges[id] = Edge(id, source, target, Relation(relation), evidence, **fields)
        return self

    def graph(self):
        graph = Graph()
        graph.apply(Patch(0, (*map(UpsertNode, self.nodes.values()), *map(UpsertEdge, self.edges.values()))))
        return graph


def shop():
    """Two services that share a module, a client, a store and a queue."""
    api, jobs = "service:api", "service:jobs"
    sketch = Sketch().node(api).node(jobs).node("client:web")
    sketch.node("module:web/app.ts", member_of=("client:web",))
    sketch.node("module:back/api/orders.py", member_of=(api,))
    sketch.node("module:back/jobs/mail.py", member_of=(jobs,))
    sketch.node("module:back/shared/db.py", member_of=(api, jobs))
    sketch.node("module:back/api/test_orders.py", member_of=(api,), details={"role": "test"})
    sketch.node("table:db/orders", parent="datastore:db").node("topic:bus/placed", parent="queue:bus")
    sketch.node("route:api/POST /orders", parent="module:back/api/orders.py", member_of=(api,))
    sketch.edge("function:web/app.ts#buy", "calls", "route:api/POST /orders")
    sketch.edge("route:api/POST /orders", "calls", "function:back/api/orders.py#place")
    sketch.edge("function:back/api/orders.py#place", "calls", "function:back/shared/db.py#save")
    sketch.edge("function:back/api/orders.py#place", "publishes", "topic:bus/placed")
    sketch.edge("function:back/jobs/mail.py#send", "consumes", "topic:bus/placed")
    sketch.edge("function:back/jobs/mail.py#send", "calls", "function:back/shared/db.py#load")
    sketch.edge("function:back/shared/db.py#save", "writes", "table:db/orders", member_of=(api,))
    sketch.edge("function:back/shared/db.py#load", "reads", "table:db/orders")
    sketch.edge("function:back/api/test_orders.py#test_it", "consumes", "topic:bus/placed")
    return sketch.edge(api, "depends_on", "datastore:db")
