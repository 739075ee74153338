"""Facts and pins follow the code that they name, and stay true on the branches where it has not moved."""

import shutil
from contextlib import closing
from itertools import pairwise

import pytest

from graphlin.store.folder import STORE_FILE, try_lock
from graphlin.workspace.positions import Arrangement, Spot, keep_positions, kept_positions
from graphlin.workspace.workspace import Workspace
from tests.projects import released
from tests.recorded.library import EVERY_SORT, FILES, PRICES, anchor, entity
from tests.support.project import ScratchProject
from tests.support.usecases import act
from tests.viewer.bookshop import BOOKSHOP

MORE = {
    "entities": [{"kind": "boundary", "name": "Sums", "members": ["module:shop/prices.py", "rate"]}],
    "descriptions": [{"node": "folder:shop", "description": "The shop."}],
}


@pytest.fixture
def library(library):
    library.project.commit()
    library.record(**EVERY_SORT)
    library.record(**MORE)
    return library


def assert_follows(library, path):
    """Every fact is current, and names the code at `path`, in the list and in the graph."""
    facts, edges = library.facts(), {(edge.source, edge.target) for edge in library.snapshot().edges}
    assert len(facts) == 8 and not library.stale()
    assert facts["flow:Refund"].about == [f"function:{path}#refund", f"function:{path}#total"]
    assert {
        (f"note:function:{path}#refund", f"function:{path}#refund"),
        ("invariant:Net", f"function:{path}#total"),
        ("boundary:Sums", f"module:{path}"),
        ("flow:Refund", f"function:{path}#total"),
    } <= edges
    assert library.place(f"note:function:{path}#refund").startswith(f"{path}:")


def lose_graph(library):
    library.workspace.close()
    for file in library.project.state_dir.glob(f"{STORE_FILE}*"):
        file.unlink()


@pytest.mark.parametrize("seen", ["live", "by the next process", "by a first scan", "committed, by a first scan"])
@pytest.mark.parametrize(
    ("old", "new", "path"),
    [("shop/prices.py", "sums.py", "sums.py"), ("shop", "store", "store/prices.py")],
    ids=["file", "folder"],
)
def test_facts_follow_a_move_with_a_small_edit(library, seen, old, new, path):
    project = library.project
    (project.root / old).rename(project.root / new)
    project.write({path: "import os\n\n" + PRICES})
    if "committed" in seen:
        project.commit()
        project.write({"later.py": "def later():\n    pass\n"}).commit()
    if "first" in seen:
        lose_graph(library)
    if seen == "live":
        library.workspace.refresh([old, new])
    else:
        library.restart()
    assert_follows(library, path)


def test_a_move_on_one_branch_leaves_the_other_as_it_was(library):
    project = library.project
    on_main = library.snapshot()
    project.git("switch", "-q", "-c", "moved")
    for old, new in (("shop", "store"), ("store/prices.py", "store/sums.py")):
        project.git("mv", old, new)
        library.workspace.refresh()
    project.commit()
    assert_follows(library, "store/sums.py")
    project.git("switch", "-q", "main")
    library.restart()
    assert (library.snapshot().nodes, library.snapshot().edges) == (on_main.nodes, on_main.edges)

    project.git("switch", "-q", "moved")
    library.restart()
    library.record(descriptions=[{"node": "rate", "description": "Said after the move."}])
    project.git("switch", "-q", "main")
    library.restart()
    assert library.place("note:function:shop/tax.py#rate") == "shop/tax.py:1"
    library.edit({"shop/tax.py": None, "vat.py": FILES["shop/tax.py"]})
    assert library.place("note:function:vat.py#rate") == "vat.py:1"


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["deleted first", "copied first"])
@pytest.mark.parametrize("has_daemon", [True, False])
def test_a_move_may_take_two_saves(library, order, has_daemon):
    if has_daemon:
        shutil.rmtree(library.project.root / ".git")
        library.restart()
    saves = [{"shop/prices.py": None}, {"sums.py": PRICES}]
    for index in order:
        library.edit(saves[index])
        if not has_daemon:
            library.restart()
    assert_follows(library, "sums.py")


def test_facts_follow_one_move_after_another_outside_git(library):
    shutil.rmtree(library.project.root / ".git")
    for old, new in pairwise(["shop/prices.py", "a.py", "b/b.py", "a.py", "c.py", "shop/prices.py", "d.py"]):
        library.restart()
        library.edit({old: None, new: PRICES})
        assert_follows(library, new)
    library.edit({"d.py": PRICES.replace("refund", "repay")})
    assert library.stale()["refund"] == "no longer on the map: function:d.py#refund"


def test_a_function_that_moves_into_another_file_takes_its_facts_along(library):
    total, refund = PRICES.split("\n\n\n")
    library.project.write({"shop/prices.py": total, "shop/tax.py": FILES["shop/tax.py"] + refund}).commit()
    lose_graph(library)
    library.restart()
    assert library.place("note:function:shop/tax.py#refund") == "shop/tax.py:3" and not library.stale()


def test_deleted_code_is_not_taken_for_its_look_alike(library):
    library.edit({"legacy/prices.py": PRICES, "old/__init__.py": "", "old/a.py": "def a():\n    pass\n"})
    library.record(entities=[{"kind": "boundary", "name": "Old", "members": ["folder:old"]}])
    library.project.commit()
    library.restart()
    library.edit({"shop/prices.py": None, "old/__init__.py": None, "old/a.py": None, "new/__init__.py": ""})
    assert library.stale()["refund"] == "no longer on the map: function:shop/prices.py#refund"
    assert library.stale()["Old"] == "no longer on the map: folder:old"


def test_a_new_file_at_the_old_path_does_not_take_the_facts_back(library):
    library.edit({"shop/prices.py": None, "sums.py": PRICES})
    library.edit({"shop/prices.py": "from sums import total\n\n\ndef refund(order):\n    return None\n"})
    assert_follows(library, "sums.py")


def test_a_cited_readme_follows_its_folder(library):
    library.edit({"shop/README.md": "Prices are net.\n"})
    library.record(entities=[entity("Told", anchor("Prices are net", "shop/README.md"))])
    (library.project.root / "shop").rename(library.project.root / "store")
    library.workspace.refresh()
    assert library.place("invariant:Told") == "store/README.md:1"


def test_a_moved_fact_is_replaced_exported_and_forgotten_under_its_new_id(library):
    library.edit({"shop/prices.py": None, "sums.py": PRICES})
    id = "note:function:sums.py#refund"
    assert library.record(descriptions=[{"node": "refund", "description": "Newer."}]).replaced == [id]
    assert [(each["node"], each["description"]) for each in library.export()["descriptions"]] == [
        ("folder:shop", "The shop."),
        ("function:sums.py#refund", "Newer."),
    ]
    assert [fact.id for fact in act(library.workspace, "forget", {"ids": [id]})] == [id]
    library.edit({"shop/prices.py": PRICES, "sums.py": None})
    assert len(library.facts()) == 7


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"shop/tax.py": None, "vat.py": "def rate():\n    return 1.1\n"}, {"node": "rate", "description": "Lower."}),
        ({"shop/tax.py": "def levy():\n    return 1.2\n"}, {"node": "levy", "description": "The rate."}),
    ],
    ids=["moved and rewritten", "renamed"],
)
def test_a_new_description_replaces_the_stale_one_only_where_it_is_stale(library, edit, said):
    def descriptions():
        return [fact.description for fact in library.facts().values() if fact.title in ("rate", "levy")]

    library.record(descriptions=[{"node": "rate", "description": "The rate."}])
    library.edit(edit)
    assert "rate" in library.stale()
    assert library.record(descriptions=[said]).replaced
    assert descriptions() == [said["description"]] and "rate" not in library.stale()
    library.edit(FILES)
    assert library.place("note:function:shop/tax.py#rate") == "shop/tax.py:1"


def pins(library):
    levels = library.workspace.read(lambda view: kept_positions(view.kept))
    return {(level, id): spot.x for level, each in levels.items() for id, spot in each.home.items() if spot.pinned}


def arrange(library, levels, moved=None):
    levels = {level: Arrangement(home) for level, home in levels.items()}
    library.workspace.read(lambda view: keep_positions(view.kept, levels, view.policy, moved))


def test_pins_follow_without_any_fact_and_stay_for_other_branches(library):
    act(library.workspace, "forget", {"ids": list(library.facts())})
    function, module = "function:shop/prices.py#total", "module:shop/prices.py"
    before = {
        "system": {"folder:shop": Spot(1, 0, pinned=True)},
        "folder:shop": {module: Spot(2, 0, pinned=True)},
        module: {function: Spot(3, 0, pinned=True)},
    }
    arrange(library, before)
    old = pins(library)
    library.project.git("mv", "shop", "store")
    library.restart()
    assert pins(library) == old | {
        (level.replace("shop", "store"), id.replace("shop", "store")): x for (level, id), x in old.items()
    }
    library.edit({"store/prices.py": None, "billing/sums.py": PRICES, "billing/more.py": "more = 1\n"})
    assert pins(library)["folder:billing", "module:billing/sums.py"] == 2


def test_pins_follow_within_a_service(library):
    library.edit(BOOKSHOP)
    module, route = "service:orders|module:orders/api.py", "service:orders|route:orders/POST /orders"
    arrange(library, {"service:orders": {module: Spot(1, 0, True)}, module: {route: Spot(2, 0, True)}})
    library.edit({"orders/api.py": None, "orders/web.py": BOOKSHOP["orders/api.py"]})
    moved = module.replace("api.py", "web.py")
    assert pins(library).items() >= {(("service:orders", moved), 1), ((moved, route), 2)}


def test_a_viewer_changes_only_the_pins_that_its_user_moved(library):
    arrange(library, {"files": {"a": Spot(1, 0, pinned=True), "b": Spot(2, 0, pinned=True), "c": Spot(3, 0, True)}})
    arrange(library, {"files": {"a": Spot(7, 0), "b": Spot(8, 0), "d": Spot(9, 0, pinned=True)}}, moved=["b", "d"])
    assert pins(library) == {("files", "a"): 1, ("files", "c"): 3, ("files", "d"): 9}


def test_what_the_first_release_recorded_on_numbered_functions_follows_them_to_their_names(tmp_path):
    project = released.restore("anonymous", ScratchProject(tmp_path, "anonymous"))
    project.write({"app.js": released.SERVER.replace("warm()", "warm(cache)") + "defer(() => audit());\n"})
    with closing(project), try_lock(project.state_dir), closing(Workspace(project.located)) as workspace:
        workspace.refresh()
        project.write(released.ON_A_BRANCH)
        workspace.refresh(list(released.ON_A_BRANCH))
        note = {"node": "function:app.js#<lambda3>", "description": "recorded since"}
        act(workspace, "record", {"facts": {"descriptions": [note]}, "origin": "agent"})
        graph, positions = workspace.read(lambda view: (view.graph.snapshot(), kept_positions(view.kept)))
    names = {node.id: node.name for node in graph.nodes}
    assert {names[edge.source]: names[edge.target] for edge in graph.edges if edge.relation == "describes"} == {
        "app.js#<lambda1>": "GET /users",
        "app.js#<lambda1>.load": "GET /users.load",
        "app.js#<lambda2>": "<lambda1>",
        "app.js#<lambda3>": "<lambda2>",
        "jobs.js#<lambda1>": "on paid",
        "recorded since": "<lambda3>",
    }
    pins = [box for level in positions.values() for box, spot in level.home.items() if spot.pinned]
    assert [box.rpartition("#")[2] for box in pins] == ["GET /users"]
