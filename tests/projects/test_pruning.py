"""`graphlin projects` lists what is stored. What can be rebuilt goes by itself, and what was kept only on request."""

import os
import shutil
import time

from graphlin.workspace.projects.pruning import GRACE_DAYS, sweep
from tests.projects.helpers import (
    EVERYTHING,
    NOTHING,
    SHARED,
    beside,
    committed,
    furnish,
    linked,
    listed,
    moved,
    state_of,
)
from tests.support.project import node_ids


def sweep_after_the_grace(project, monkeypatch):
    sweep(project.data_dir)
    later = time.time() + (GRACE_DAYS + 1) * 86_400
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: later)
        sweep(project.data_dir)


def test_the_list_has_paths_and_sizes_and_stores_nothing_itself(project):
    assert project.json("projects", "--json") == [] and not project.data_dir.exists()
    shutil.rmtree(furnish(linked(committed(project), "odd\x1b[2J")).root)
    state_of(project)
    found = project.json("projects", "--json")
    assert [(each["kind"], each["status"], each["facts"], each["tasks"]) for each in found] == [
        ("repository", "present", 1, 0),
        ("worktree", "missing", 0, 1),
        ("worktree", "present", 0, 0),
    ]
    assert found[2]["bytes"] == sum(file.stat().st_size for file in project.state_dir.iterdir())
    text = project.run("projects").stdout
    assert f"present  {project.root}\n" in text and "1 task" in text and "\x1b" not in text


def test_a_worktree_that_git_removed_goes_by_itself_except_for_its_tasks(project):
    bare, with_task = linked(committed(project), "bare"), furnish(linked(project, "with task"))
    state_of(bare), state_of(project)
    for each in (bare, with_task):
        project.git("worktree", "remove", str(each.root))
    os.utime(project.data_dir / "repositories/swept", (0, 0))
    assert state_of(project) == SHARED
    assert not bare.state_dir.exists()
    assert [file.name for file in with_task.state_dir.glob("*.db")] == ["kept.db"]


def test_a_project_that_may_have_moved_keeps_its_history_for_a_while_and_the_rest_for_good(project, monkeypatch):
    furnish(committed(project)).write({"later.py": ""})
    (cache := project.repository_dir / "cache.db").touch()
    sweep(project.data_dir)
    assert cache.exists()
    renamed = moved(project, "renamed")
    sweep(project.data_dir)
    assert not cache.exists()
    assert "module:later.py" not in node_ids(renamed.graph("--revision", "1"))
    again = moved(renamed, "again")
    sweep_after_the_grace(project, monkeypatch)
    assert not (renamed.state_dir / "graph.db").exists()
    assert state_of(again) == EVERYTHING


def test_a_worktree_that_git_moved_is_not_missing(project, monkeypatch):
    other = furnish(linked(committed(project)))
    project.git("worktree", "move", str(other.root), "../elsewhere")
    sweep_after_the_grace(project, monkeypatch)
    assert (other.state_dir / "graph.db").exists()
    assert [(each["status"], os.path.basename(each["path"])) for each in listed(project)] == [("present", "elsewhere")]


def test_a_project_with_nothing_kept_leaves_nothing(project, monkeypatch):
    state_of(committed(project))
    shutil.rmtree(project.root)
    sweep_after_the_grace(project, monkeypatch)
    assert [path.name for path in project.data_dir.glob("*/*")] == ["swept"]


def test_prune_asks_and_deletes_only_what_is_missing(project):
    gone = furnish(committed(beside(project, "gone", git=True)))
    removed = furnish(linked(committed(project.write({"other.py": ""}))))
    shutil.rmtree(gone.root), shutil.rmtree(removed.root)
    assert "needs confirmation" in project.run("projects", "prune", status=2).stderr
    assert len(listed(project)) == 2
    assert len(project.json("projects", "prune", "--yes", "--json")) == 3
    assert listed(project) == [] and state_of(project) == SHARED


def test_prune_spares_the_moved_project_in_which_it_is_run(project):
    renamed = moved(furnish(committed(project)), "renamed")
    assert renamed.run("projects", "prune", "--yes").stdout == "No stored project is missing.\n"
    assert state_of(renamed) == EVERYTHING


def test_prune_by_id_takes_a_project_that_exists_and_stops_its_daemon(project):
    daemon = furnish(committed(project)).start()
    [repository] = listed(project, "repository")
    assert "Nothing stored has the id" in project.run("projects", "prune", repository["id"], "x", status=2).stderr
    project.run("projects", "prune", repository["id"], "--yes")
    assert not daemon.is_alive() and state_of(project) == NOTHING
