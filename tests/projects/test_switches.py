"""A switch that is set in one worktree holds at once in all of them."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from playwright.sync_api import expect

from graphlin.model.policy import Policy
from graphlin.store.policy import save_policy
from tests.projects.helpers import committed, linked, moved, opened, state_of
from tests.recorded.library import entity
from tests.support.project import node_ids
from tests.support.usecases import act

FUNCTION = "function:shop/prices.py#total"


def stored(state_dir, table):
    with closing(sqlite3.connect(state_dir / "graph.db")) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_tightening_reaches_daemons_idle_worktrees_and_missing_ones_before_it_returns(project):
    committed(project)
    watched, idle, missing = (linked(project, name) for name in "abc")
    idle.run("scan")
    project.run("policy", "persist_evidence", "on", "--yes")
    idle.run("scan"), missing.run("scan")
    moved(missing, "away")
    with closing(watched):
        daemon = watched.start()
        folders = [each.state_dir for each in (watched, idle, missing)]
        assert all(stored(folder, "texts") for folder in folders)
        project.start().post("/api/act/policy", {"switch": "persist_evidence", "on": False})
        assert not any(stored(folder, "texts") for folder in folders)
        project.run("stop")
        project.run("policy", "read_source", "off")
        assert FUNCTION not in node_ids(daemon.graph())
        assert not any(stored(folder, "patches") for folder in folders[1:])


def test_a_daemon_and_its_browser_obey_even_if_the_setter_died(project, chromium):
    daemon = committed(project).start()
    with closing(chromium.new_page()) as page:
        page.goto(daemon.link())
        page.get_by_role("button", name="Live").click()
        switch = page.get_by_role("checkbox").first
        expect(switch).to_be_checked()
        save_policy(project.repository_dir, Policy(read_source=False))
        expect(switch).not_to_be_checked(timeout=60_000)
    assert FUNCTION not in node_ids(daemon.graph())


def test_a_scan_under_way_stores_nothing_once_another_worktree_forbids_it(project):
    with opened(committed(project)) as workspace:
        project.write({"new.py": "def new(): pass\n"})
        batch = workspace.prepare(None)
        save_policy(project.repository_dir, Policy(read_source=False))
        assert workspace.commit(batch) is None
        assert stored(project.state_dir, "patches") == 0


def test_worktrees_that_write_at_once_lose_no_switch_and_no_fact(project):
    worktrees = [committed(project), linked(project)]
    changes = [("display_evidence", "off"), ("persist_evidence", "on", "--yes")]

    def work(worktree, change):
        worktree.run("policy", *change)
        with opened(worktree) as workspace:
            for number in range(10):
                act(workspace, "record", {"facts": {"entities": [entity(f"{change[0]}{number}")]}, "origin": "agent"})

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, worktrees, changes))
    state = state_of(project)
    assert (len(state["facts"]), state["on"]) == (20, ["persist_evidence", "read_source"])
