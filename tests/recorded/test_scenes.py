from graphlin.core.views.scene import ViewFilter, Viewpoint
from graphlin.workspace.viewing import ViewRequest, scene, trails
from tests.recorded.library import entity, relationship


def drawn(library, expanded=None, focus=(), **lens):
    request = ViewRequest(Viewpoint(ViewFilter(**lens), focus, expanded))
    found = library.workspace.read(lambda view: scene(view, request))
    return {box.id: box.parent for box in found.boxes}, {arrow.id: arrow for arrow in found.arrows}


def boundary(name, *members):
    return {"kind": "boundary", "name": name, "members": list(members)}


def test_a_boundary_wraps_its_members_on_the_level_where_they_lie(library):
    library.record(entities=[boundary("Sums", "shop/prices.py")])
    parents, arrows = drawn(library)
    assert parents["module:shop/prices.py"] == "folder:shop|boundary:Sums"
    assert parents["module:shop/tax.py"] == "folder:shop" and not arrows and "boundary:Sums" not in parents
    found = library.workspace.read(lambda view: trails(view, ViewRequest(ids=("module:shop/prices.py",))))
    assert found["module:shop/prices.py"][0].boxes[1] == "folder:shop|boundary:Sums"
    assert not any("boundary" in id for id in drawn(library, files=True)[0])


def test_boundaries_that_overlap_or_hold_each_other_lose_no_box(library):
    library.record(entities=[entity(), boundary("A", "Net", "path:shop/**", "B"), boundary("B", "Net", "A")])
    parents, arrows = drawn(library)
    assert [parents[id] for id in ("invariant:Net", "folder:shop", "boundary:A", "boundary:B")] == [
        *("boundary:B", "boundary:A", "boundary:B", None)
    ]
    assert arrows["boundary:A → invariant:Net"].label == "contains"


def test_many_loose_entities_share_a_box(library):
    library.record(entities=[entity(f"Rule {number}") for number in range(50)])
    assert {id for id, parent in drawn(library)[0].items() if parent is None} == {"folder:shop", "recorded+"}


def test_a_recorded_relation_does_not_hide_in_a_parsed_arrow(library):
    library.record(relationships=[relationship("refund", "guards", "total"), relationship("total", "uses", "rate")])
    arrows = drawn(library, frozenset({"folder:shop", "module:shop/prices.py"}))[1]
    assert {(arrow.label, arrow.basis) for arrow in arrows.values()} == {
        ("calls", "parsed"),
        ("uses · medium", "agent"),
    }


def test_a_flow_in_a_library_shows_its_steps_alone(library):
    library.record(flows=[{"name": "Pay", "steps": [{"node": name} for name in ("refund", "total", "rate")]}])
    parents, arrows = drawn(library, perspective="flow:Pay")
    assert len(parents) == 3 and {(a.label, a.basis) for a in arrows.values()} == {
        ("calls", "parsed"),
        ("then", "agent"),
    }
