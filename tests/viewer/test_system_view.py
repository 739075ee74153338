from graphlin.core.graph.system_view import system_view
from graphlin.model.graph import Classification, Validity
from tests.viewer.graphs import Sketch, shop


def arrows(view):
    name = {node.id: node.name for node in view.nodes}
    return {(name[edge.source], edge.relation, name[edge.target]) for edge in view.edges}


def test_edges_lift_to_the_parts_that_reach_them_and_tests_stay_out():
    view = system_view(shop().graph())
    assert {node.name for node in view.nodes} == {"api", "jobs", "web", "db", "bus"}
    assert arrows(view) == {
        ("web", "calls", "api"),
        ("api", "publishes", "bus"),
        ("jobs", "consumes", "bus"),
        ("api", "writes", "db"),
        ("api", "reads", "db"),
        ("jobs", "reads", "db"),
        ("api", "depends_on", "db"),
    }


def test_a_lifted_edge_carries_all_evidence_and_is_as_sure_as_its_best_edge():
    sketch = Sketch().node("service:api").node("module:a.py", member_of=("service:api",))
    sketch.edge("function:a.py#old", "reads", "datastore:db", line=3, validity=Validity.STALE)
    sketch.edge("function:a.py#guess", "reads", "datastore:db", line=9, classification=Classification.TENTATIVE)
    [edge] = system_view(sketch.graph()).edges
    assert [item.start_line for item in edge.evidence] == [3, 9]
    assert (edge.validity, edge.classification) == (Validity.CURRENT, Classification.TENTATIVE)


def test_a_library_shows_the_folders_inside_its_wrapper():
    sketch = Sketch().node("module:tests/test_db.py", details={"role": "test"})
    sketch.edge("module:src/lib/db/query.py", "depends_on", "module:src/lib/utils/text.py")
    sketch.edge("module:src/lib/db/query.py", "depends_on", "module:src/lib/db/base.py")
    sketch.edge("module:tests/test_db.py", "depends_on", "module:src/lib/db/query.py")
    view = system_view(sketch.graph())
    assert [(node.id, node.parent) for node in view.nodes] == [
        ("folder:src/lib/db", None),
        ("folder:src/lib/utils", None),
    ]
    assert arrows(view) == {("db", "depends_on", "utils")}


def test_an_empty_graph_gives_an_empty_view():
    view = system_view(Sketch().graph())
    assert (view.nodes, view.edges) == ((), ())
