import pytest
from attrs import evolve

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.views.draw import Baseline, compare, draw
from graphlin.core.views.scene import ViewFilter, Viewpoint
from graphlin.core.views.tree import MAX_BOXES_PER_LEVEL, Tree, box_paths_to
from graphlin.model.graph import Classification
from tests.viewer.graphs import Sketch, shop


def tree(sketch, **lens):
    return Tree(RevisionIndex(sketch.graph()), ViewFilter(**lens))


def scene(sketch, focus=(), expanded=(), **lens):
    return draw(tree(sketch, **lens), Viewpoint(ViewFilter(**lens), focus, frozenset(expanded)))


def arrows(scene):
    name = {box.id: box.name for box in scene.boxes}
    return {(name[arrow.source], arrow.label, name[arrow.target]) for arrow in scene.arrows}


def test_arrows_between_parts_say_what_they_touch():
    assert arrows(scene(shop())) == {
        ("web", "calls", "api"),
        ("api", "publishes placed", "bus"),
        ("jobs", "consumes placed", "bus"),
        ("api", "reads, writes orders", "db"),
        ("jobs", "reads orders", "db"),
    }


def test_shared_code_shows_in_each_service_with_only_the_edges_that_hold_there():
    drawn = scene(shop(), expanded=["service:api", "service:jobs"])
    shared = [box for box in drawn.boxes if box.node == "folder:back/shared"]
    assert [box.parent for box in shared] == ["service:api", "service:jobs"]
    to_db = {arrow.source: arrow.label for arrow in drawn.arrows if arrow.target == "datastore:db"}
    assert to_db == {shared[0].id: "reads, writes orders", shared[1].id: "reads orders"}


def test_the_many_constants_of_a_module_share_one_box_beside_its_code():
    sketch = Sketch()
    for name in "ABCD":
        sketch.edge("function:a.py#run", "depends_on", f"constant:a.py#{name}")
    assert arrows(scene(sketch, focus=("module:a.py",))) == {("run", "depends on", "4 constants")}
    opened = scene(sketch, focus=("module:a.py",), expanded=["module:a.py="])
    assert arrows(opened) == {("run", "depends on", name) for name in "ABCD"}


def test_drilling_in_keeps_only_the_neighbours_that_arrows_reach():
    drawn = scene(shop(), focus=("service:api", "service:api|folder:back/api", "gone"))
    assert [crumb.name for crumb in drawn.focus] == ["api", "api"]
    assert {box.name for box in drawn.boxes if not box.outside} == {"api", "orders.py"}
    assert arrows(drawn) == {
        ("web", "calls", "orders.py"),
        ("orders.py", "publishes placed", "bus"),
        ("orders.py", "calls", "shared"),
    }


def test_the_files_view_shows_tests_and_the_stores_that_code_touches():
    names = {box.name for box in scene(shop(), expanded=["folder:back", "folder:back/api"], files=True).boxes}
    assert {"test_orders.py", "db", "bus"} <= names


def test_a_guess_does_not_weaken_a_sure_arrow_and_can_be_hidden():
    sketch = shop().edge(
        "function:web/app.ts#peek", "reads", "table:db/orders", classification=Classification.TENTATIVE
    )
    sketch.edge("function:back/jobs/mail.py#f", "writes", "table:db/orders", classification=Classification.TENTATIVE)
    assert [arrow.source for arrow in scene(sketch).arrows if arrow.tentative] == ["client:web"]
    assert ("jobs", "reads orders", "db") in arrows(scene(sketch))
    assert arrows(scene(sketch, tentative=False)) == arrows(scene(shop()))


def test_a_crowded_level_folds_its_surplus_into_one_box_that_keeps_their_arrows():
    sketch = Sketch()
    for n in range(100):
        sketch.edge(f"module:m{n:03}.py", "depends_on", "module:lib/base.py")
    drawn = scene(sketch)
    assert len(drawn.boxes) == MAX_BOXES_PER_LEVEL
    assert sum(arrow.count for arrow in drawn.arrows) == 100
    [trail] = box_paths_to(tree(sketch), "module:m099.py")
    assert "module:m099.py" in {box.node for box in scene(sketch, focus=trail.boxes[:-1]).boxes}


def test_an_open_box_is_never_folded_away():
    sketch = Sketch()
    for n in range(40):
        sketch.edge(f"function:m{n:02}.py#run", "calls", "function:m00.py#base")
    drawn = scene(sketch, expanded=["module:m39.py"])
    assert {"function:m39.py#run", "module:m39.py"} <= {box.node for box in drawn.boxes}
    assert [box.name for box in drawn.boxes if box.kind == "more"] == ["4 more"]
    assert sum(arrow.count for arrow in drawn.arrows) == 39
    entered = scene(sketch, focus=("module:m39.py",))
    assert [crumb.id for crumb in entered.focus] == ["module:m39.py"]
    assert arrows(entered) == {("run", "calls", "m00.py")}


@pytest.mark.parametrize(
    ("node", "ends"),
    [
        (
            "function:back/shared/db.py#save",
            ["service:api|function:back/shared/db.py#save", "service:jobs|function:back/shared/db.py#save"],
        ),
        ("table:db/orders", ["table:db/orders"]),
        ("module:back/jobs/not_yet_written.py", ["service:jobs|folder:back/jobs"]),
        ("module:back/README.md", []),
    ],
)
def test_trails_lead_to_each_box_of_a_node_or_to_where_it_belongs(node, ends):
    assert [trail.boxes[-1] for trail in box_paths_to(tree(shop()), node)] == ends


def test_changes_rise_to_the_parts():
    after = shop().edge("function:web/app.ts#buy", "writes", "table:db/orders")
    after.edges = {id: edge for id, edge in after.edges.items() if edge.relation != "consumes"}
    after.nodes = {
        id: evolve(node, evidence=tuple(evolve(e, start_line=9, end_line=9) for e in node.evidence))
        for id, node in after.nodes.items()
    }
    before, now = tree(shop()), tree(after)
    drawn = draw(now, Viewpoint(), Baseline(before, compare(before.index.graph, now.index.graph)))
    assert {(arrow.source, arrow.change) for arrow in drawn.arrows if arrow.change} == {
        ("client:web", "added"),
        ("service:jobs", "removed"),
    }
    assert {box.name for box in drawn.boxes if box.change} == {"web", "jobs"}


def test_a_large_system_keeps_its_own_arrows_and_thins_those_to_what_all_use():
    sketch = Sketch()
    for n in range(12):
        sketch.edge(f"service:s{n}", "calls", f"service:s{n + 1}").edge(f"service:s{n}", "depends_on", "service:logs")
    strong = [arrow.target for arrow in scene(sketch).arrows if arrow.strong]
    assert len([target for target in strong if target != "service:logs"]) == 12
    assert 1 <= strong.count("service:logs") <= 4


def test_many_arrows_through_an_open_box_are_summed_at_its_wall():
    sketch = Sketch()
    for n in range(10):
        sketch.edge(f"module:app/m{n}.py", "depends_on", "module:lib/base.py")
    drawn = scene(sketch, expanded=["folder:app"]).arrows
    assert [(arrow.source, arrow.count) for arrow in drawn if arrow.strong] == [("folder:app", 10)]
    assert len(drawn) == 11


def test_development_tools_and_the_edges_of_scripts_show_only_on_request():
    role = {"role": "development"}
    sketch = shop().node("service:mail", details=role).edge("service:api", "depends_on", "service:mail")
    sketch.edge("function:back/jobs/mail.py#send", "calls", "service:api", details=role)
    everything, production = (RevisionIndex(sketch.graph(), with_development=each) for each in (True, False))
    shown = [arrows(draw(Tree(index, ViewFilter()), Viewpoint())) for index in (everything, production)]
    assert shown[1] == arrows(scene(shop()))
    assert shown[0] - shown[1] == {("api", "depends on", "mail"), ("jobs", "calls", "api")}


def test_a_crowd_of_outside_services_is_folded_first_and_each_keeps_one_strong_arrow():
    sketch = shop().node("queue:zebra")
    for number in range(40):
        for caller in ("api/orders.py#place", "api/orders.py#cancel", "jobs/mail.py#send"):
            sketch.edge(f"function:back/{caller}", "calls", f"external:{number}.io")
    drawn = scene(sketch)
    assert "queue:zebra" in {box.id for box in drawn.boxes}
    strong = {(arrow.source, arrow.target) for arrow in drawn.arrows if arrow.strong}
    assert {source for source, target in strong if target.startswith("external:")} == {"service:api"}
    assert ("service:jobs", "datastore:db") in strong


def test_an_open_store_shows_its_foreign_keys():
    sketch = shop().node("table:db/buyers", parent="datastore:db")
    sketch.edge("table:db/orders", "depends_on", "table:db/buyers")
    assert ("orders", "refers to", "buyers") in arrows(scene(sketch, expanded=["datastore:db"]))
