"""A repository's worktrees share its facts, and each judges them against its own files."""

import json
from contextlib import closing

import pytest

from tests.recorded.library import EVERY_SORT, FILES, PRICES, entity
from tests.support.daemon import wait_for
from tests.support.project import ScratchProject, node_ids


@pytest.fixture
def other(project):
    """A second worktree, which has not been scanned yet. The first has recorded facts."""
    project.write(FILES).commit()
    project.run("import", "-", input=json.dumps(EVERY_SORT))
    with closing(ScratchProject(project.root.parent, "other", git=False)) as other:
        project.git("worktree", "add", "-q", "-b", "other", str(other.root))
        yield other


def stale(project):
    return {node["id"] for node in project.graph()["nodes"] if node["validity"] == "stale"}


def test_a_fact_is_stale_only_where_its_lines_are_absent_until_it_is_confirmed_there(project, other):
    other.write({"shop/prices.py": PRICES.replace("line.price", "line.gross")})
    assert stale(other) == {"invariant:Net", "flow:Refund"} and not stale(project)
    other.run("confirm", "Net", "Refund")
    assert not stale(other) and not stale(project)


def test_a_move_before_a_worktree_s_first_scan_is_followed_there_alone(project, other):
    before = project.graph()["edges"]
    other.git("mv", "shop", "store")
    assert "note:function:store/prices.py#refund" in node_ids(other.graph())
    assert other.json("facts", "--stale", "--format", "json") == []
    assert project.graph()["edges"] == before


@pytest.mark.parametrize("has_daemon", [True, False])
def test_what_one_worktree_records_and_forgets_reaches_the_other(project, other, has_daemon):
    daemon = other.start() if has_daemon else None

    def recorded():
        graph = daemon.get("/api/graph") if daemon else other.graph()
        return {node["id"] for node in graph["nodes"] if node["evidence"][0]["basis"] == "agent"}

    assert len(recorded()) == 5
    project.run("import", "-", input=json.dumps({"entities": [entity("Later")]}))
    wait_for(lambda: "invariant:Later" in recorded())
    project.run("forget", *(fact["id"] for fact in project.json("facts", "--format", "json")))
    wait_for(lambda: not recorded())
