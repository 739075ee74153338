"""Evidence lines, and what the privacy switches do to them."""

import pytest

from graphlin.model.errors import UserError
from graphlin.model.graph import Evidence
from graphlin.store.policy import load_policy, save_policy
from graphlin.workspace.excerpts import ExcerptState
from tests.support.usecases import act, ask

SOURCE = "import os\n\ndef tally_ballots():\n    return 1\n"
FUNCTION = "function:a.py#tally_ballots"


@pytest.fixture
def workspace(project, reopen):
    project.write({"a.py": SOURCE})
    (workspace := reopen()).refresh()
    return workspace


def evidence_of(workspace):
    return workspace.read(lambda view: view.graph.node(FUNCTION).evidence[0])


def excerpt(workspace, evidence, context=0):
    return workspace.read(lambda view: view.excerpt(evidence, context))


def switch(workspace, name, on):
    act(workspace, "policy", {"switch": name, "on": on, "confirmed": True})


def test_lines_are_shown_only_while_the_hash_vouches_for_them(project, workspace):
    evidence = evidence_of(workspace)
    found = excerpt(workspace, evidence, context=1)
    assert (found.state, found.first_line, found.lines) == ("current", 2, ("", "def tally_ballots():", "    return 1"))
    project.write({"a.py": "import sys\nimport re\n" + SOURCE})
    found = excerpt(workspace, evidence)
    assert (found.state, found.start_line, found.lines[0]) == ("moved", 5, "def tally_ballots():")
    project.write({"a.py": SOURCE.replace("1", "2")})
    assert (excerpt(workspace, evidence).state, excerpt(workspace, evidence).lines) == (ExcerptState.CHANGED, ())
    project.write({"a.py": None})
    assert excerpt(workspace, evidence).state is ExcerptState.MISSING


@pytest.mark.parametrize("path", [".env", "ignored.py", "../home/x", "/etc/hostname", ".git/config", "a\0.py", ""])
def test_only_the_projects_own_files_are_read(project, workspace, path):
    project.write({".env": "A=b", ".gitignore": "ignored.py", "ignored.py": "x = 1", "../home/x": "x"})
    assert workspace.read(lambda view: view.text(path)) is None
    assert excerpt(workspace, Evidence(path, 1, 1, "0")).lines == ()


def test_display_evidence_off_hides_lines(workspace):
    switch(workspace, "display_evidence", False)
    found = excerpt(workspace, evidence_of(workspace))
    assert (found.state, found.lines) == (ExcerptState.HIDDEN, ())


def test_persisted_lines_outlive_an_edit_until_the_switch_is_off(project, workspace):
    evidence = evidence_of(workspace)
    switch(workspace, "persist_evidence", True)
    workspace.refresh()
    project.write({"a.py": ""})
    workspace.refresh()
    found = excerpt(workspace, evidence)
    assert (found.state, found.lines) == (ExcerptState.KEPT, ("def tally_ballots():", "    return 1"))
    [(stored,)] = workspace.read(lambda view: view.store._database.rows("SELECT body FROM texts LIMIT 1"))
    assert stored in project.stored_bytes()
    switch(workspace, "persist_evidence", False)
    assert excerpt(workspace, evidence).state is ExcerptState.CHANGED
    assert stored not in project.stored_bytes()


def test_read_source_off_erases_all_that_came_from_content(project, workspace):
    [(stored,)] = workspace.read(lambda view: view.store._database.rows("SELECT body FROM patches"))
    assert stored in project.stored_bytes()
    switch(workspace, "read_source", False)
    assert stored not in project.stored_bytes()
    workspace.refresh()
    assert [node.id for node in workspace.read(lambda view: view.graph.snapshot().nodes)] == ["module:a.py"]
    with pytest.raises(UserError, match="not in the history"):
        ask(workspace, "graph", {"revision": 1})
    switch(workspace, "read_source", True)
    workspace.refresh()
    assert evidence_of(workspace).start_line == 3


def test_a_tightening_that_a_kill_interrupted_is_finished_at_the_next_start(project, workspace, reopen):
    save_policy(project.repository_dir, type(workspace.state.policy)(read_source=False))
    assert reopen().read(lambda view: view.graph.node_count) == 0


def test_loosening_needs_confirmation(project, workspace):
    with pytest.raises(UserError, match="needs confirmation"):
        act(workspace, "policy", {"switch": "send_source", "on": True})
    assert not load_policy(project.repository_dir).send_source
