"""Few ids and awkward text, so that random operations collide and every refusal is reached."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from graphlin.core.graph.schema import MAX_ITEMS, MAX_TEXT_LENGTH
from graphlin.model.graph import Basis, Classification, Edge, Evidence, Kind, Node, Relation, Validity
from graphlin.model.patch import RemoveEdge, RemoveNode, UpsertEdge, UpsertNode

SEEDED = settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
NODE_IDS = ["a", "b:x", "c:A.x", 'd:"\\\n', "é", "😀"]
EDGE_IDS = ["e1", "e2", "e3", "a"]

node_ids = st.sampled_from(NODE_IDS)
edge_ids = st.sampled_from(EDGE_IDS)
texts = st.sampled_from(["x", "X", "A.x", "xy", "A.xy", "axb", "", "É", '"\\', "\0\n", "}]"])
lines = st.none() | st.integers(-1, 10**6)
evidence = st.builds(Evidence, texts, lines, lines, st.none() | texts, st.sampled_from(Basis))

_shared = {
    "evidence": st.lists(evidence, max_size=2).map(tuple),
    "validity": st.sampled_from(Validity),
    "classification": st.sampled_from(Classification),
    "member_of": st.lists(node_ids, max_size=2).map(tuple),
    "details": st.dictionaries(texts, texts, max_size=2),
}


def nodes(ids=node_ids, parents=node_ids):
    optional = {"parent": st.none() | parents, "path": st.none() | texts}
    return st.builds(Node, id=ids, kind=st.sampled_from(Kind), name=texts, **optional, **_shared)


def edges(ends=node_ids):
    return st.builds(Edge, id=edge_ids, source=ends, target=ends, relation=st.sampled_from(Relation), **_shared)


_AT_THE_BOUNDS = [
    Node("", Kind.FOLDER, "", None, None, ()),
    *(Node("a", Kind.FOLDER, "é" * (MAX_TEXT_LENGTH + over), None, None, ()) for over in (0, 1)),
    Node("a", Kind.FOLDER, "", None, None, (), member_of=("a",) * (MAX_ITEMS + 1)),
    Node("a", Kind.FOLDER, "", None, None, (Evidence("x" * (MAX_TEXT_LENGTH + 1)),)),
    Node("a", Kind.FOLDER, "", None, None, (), details={"x" * (MAX_TEXT_LENGTH + 1): ""}),
]

operations = st.one_of(
    st.builds(UpsertNode, nodes()),
    st.builds(UpsertEdge, edges()),
    st.builds(RemoveNode, node_ids),
    st.builds(RemoveEdge, edge_ids),
)
extreme_operations = st.integers(0, len(_AT_THE_BOUNDS) - 1).map(lambda index: UpsertNode(_AT_THE_BOUNDS[index]))
