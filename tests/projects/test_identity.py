"""State follows a project wherever it goes, and no other project gets it."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from graphlin.daemon.launch import settle
from graphlin.worktree import git, identity
from tests.projects.helpers import (
    EVERYTHING,
    NOTHING,
    SHARED,
    TIGHTENED,
    beside,
    committed,
    furnish,
    linked,
    listed,
    moved,
    opened,
    state_of,
)
from tests.recorded.library import FILES, anchor, entity
from tests.support.daemon import wait_for
from tests.support.payloads import edited
from tests.support.project import ScratchProject, node_ids
from tests.support.usecases import act

KINDS = {
    "repository": lambda folder, name: committed(ScratchProject(folder, name)),
    "no commit": lambda folder, name: ScratchProject(folder, name).write(FILES),
    "outside git": lambda folder, name: ScratchProject(folder, name, git=False).write(FILES),
}


@pytest.fixture(params=KINDS)
def make(request, tmp_path):
    return lambda name="shop": KINDS[request.param](tmp_path, name)


def unrelated(project):
    """Another project, of the same kind, where this one was."""
    other = beside(project, project.root.name, git=True).write({"other.py": ""})
    other.commit()
    return other


def test_everything_follows_a_move_and_nothing_is_written_into_the_project(make):
    shop = make()
    before = {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")}
    furnish(shop)
    assert {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")} == before
    renamed = moved(shop.write({"later.py": ""}), "renamed")
    assert renamed.run("policy", "display_evidence").stdout == "display_evidence off\n"
    assert state_of(renamed) == EVERYTHING
    assert "module:later.py" in node_ids(renamed.graph()) - node_ids(renamed.graph("--revision", "1"))
    assert [each["path"] for each in listed(renamed)] == [str(renamed.root)]


def test_a_project_at_the_old_path_gets_nothing_and_the_moved_one_loses_nothing(make):
    renamed = moved(shop := furnish(make()), "renamed")
    assert state_of(unrelated(shop)) == NOTHING
    assert state_of(renamed) == EVERYTHING
    assert state_of(shop) == NOTHING


@pytest.mark.parametrize("in_git", [True, False])
def test_nor_does_one_that_takes_the_place_of_a_deleted_project(make, in_git):
    shutil.rmtree((shop := furnish(make())).root)
    assert state_of(unrelated(shop) if in_git else beside(shop, "shop").write(FILES)) == NOTHING


def test_nor_a_new_repository_in_the_same_folder(project):
    shutil.rmtree(furnish(committed(project)).root / ".git")
    for path in FILES:
        (project.root / path).unlink()
    (project.root / "shop").rmdir()
    assert state_of(unrelated(project)) == NOTHING


def test_two_projects_swap_places(make):
    first, second = furnish(make("first")), make("second")
    state_of(second)
    spare = moved(first, "spare")
    first, second = moved(second, "first"), moved(spare, "second")
    assert (state_of(first)["tasks"], state_of(second)) == ([], EVERYTHING)


def test_a_folder_gets_git_and_a_first_commit_and_a_worktree(tmp_path):
    shop = furnish(KINDS["outside git"](tmp_path, "shop"))
    shop.git("init", "-q")
    assert state_of(shop) == EVERYTHING
    shop.commit()
    assert (state_of(shop), state_of(linked(shop))) == (EVERYTHING, SHARED)


def test_a_worktree_opened_first_after_git_init_shares_too(tmp_path):
    shop = furnish(KINDS["outside git"](tmp_path, "shop"))
    shop.git("init", "-q")
    shop.commit()
    assert (state_of(linked(shop)), state_of(shop)) == (SHARED, EVERYTHING)


def test_a_new_worktree_shares_facts_pins_and_switches_but_not_tasks_or_approved_commands(project):
    furnish(committed(project.write({"graphlin.toml": '[checks]\ntests = ["true"]\n'})))
    project.run("task", "allow", "--yes")
    assert state_of(other := linked(project)) == SHARED
    assert "invariant:Net" in node_ids(other.graph())
    assert [check["allowed"] for check in other.json("task", "--json")["checks"]] == [False]


@pytest.mark.parametrize("how", ["git worktree move", "mv", "mv of the main worktree"])
def test_a_linked_worktree_keeps_its_state_before_and_after_git_is_repaired(project, how):
    other = furnish(linked(committed(project)))
    if how == "git worktree move":
        project.git("worktree", "move", str(other.root), "../elsewhere")
        other = beside(project, "elsewhere")
    elif how == "mv":
        other = moved(other, "elsewhere")
    else:
        project = moved(project, "elsewhere")
    assert state_of(other) == EVERYTHING
    project.git("worktree", "repair", str(other.root))
    assert (state_of(other), state_of(project)) == (EVERYTHING, SHARED)


def test_a_worktree_first_used_while_its_link_was_broken_joins_its_repository(project):
    other = moved(linked(furnish(committed(project))), "elsewhere")
    other.run("task", "open", "Meanwhile")
    project.git("worktree", "repair", str(other.root))
    assert state_of(other) == SHARED | {"tasks": ["Meanwhile"], "on": ["read_source"]}
    assert len(listed(project, "repository")) == 1


def test_a_fact_that_both_had_then_holds_on_both_branches(project):
    other = moved(linked(furnish(committed(project))), "elsewhere")
    with opened(other.write({"shop/prices.py": "NET = True\n"})) as workspace:
        act(workspace, "record", {"facts": {"entities": [entity("Net", anchor("NET = True"))]}, "origin": "agent"})
    project.git("worktree", "repair", str(other.root))
    for each in (other, project):
        assert [node["validity"] for node in each.graph()["nodes"] if node["id"] == "invariant:Net"] == ["current"]


def test_a_project_that_has_not_changed_is_known_without_git(project, monkeypatch):
    other = furnish(linked(committed(project)))
    monkeypatch.setattr(git, "Popen", None)
    settle(other.located)
    assert other.repository_dir.parent.name == "repositories"


def test_a_worktree_made_again_at_the_same_path_has_no_tasks(project):
    other = furnish(linked(committed(project)))
    project.git("worktree", "remove", str(other.root))
    assert state_of(linked(project)) == SHARED


@pytest.mark.parametrize("command", ["cp -r project copy", "cp -a project copy", "cp -al project copy"])
@pytest.mark.parametrize("original_moves", [False, True])
def test_a_copy_gets_only_the_switches_that_are_off(project, command, original_moves):
    subprocess.run(command.split(), cwd=furnish(committed(project)).root.parent, check=True)
    original = moved(project, "renamed") if original_moves else project
    assert (state_of(beside(project, "copy")), state_of(original)) == (TIGHTENED, EVERYTHING)


def test_so_does_a_clone_and_a_copy_of_a_linked_worktree(project):
    other = linked(furnish(committed(project)))
    project.git("clone", "-q", ".", "../clone")
    shutil.copytree(other.root, other.root.with_name("copy"))
    assert "starts with display_evidence off" in beside(project, "clone").run("scan").stderr
    assert [state_of(beside(project, name)) for name in ("clone", "copy", "linked")] == [TIGHTENED, TIGHTENED, SHARED]


def test_a_move_to_another_file_system_is_pointed_out_and_can_be_confirmed(make):
    shop = furnish(make())
    with TemporaryDirectory(dir="/dev/shm") as elsewhere:
        shop.root = Path(shutil.move(shop.root, f"{elsewhere}/renamed"))
        assert state_of(shop) == TIGHTENED
        _, command, _ = shop.run("status").stderr.split("`")
        assert shop.run("status").stderr == ""
        assert "needs confirmation" in shop.run(*command.split()[1:], status=2).stderr
        shop.run(*command.split()[1:], "--yes")
        assert state_of(shop) == EVERYTHING | {"on": ["read_source"]}
        assert "still exists" in shop.run(*command.split()[1:], "--yes", status=2).stderr
        assert [each["status"] for each in listed(shop) + listed(shop, "repository")] == ["present", "present"]


def test_a_subfolder_has_state_of_its_own_which_follows_and_is_shared(project):
    inner = beside(project, "project/inner").write(FILES)
    project.commit()
    furnish(inner)
    shutil.rmtree(inner.root)
    project.git("restore", ".")
    renamed = moved(project, "renamed")
    linked(renamed)
    found = [state_of(beside(project, name)) for name in ("renamed/inner", "linked/inner", "renamed")]
    assert found == [EVERYTHING, SHARED, TIGHTENED]
    renamed.run("policy", "send_source", "off")
    assert state_of(beside(project, "renamed/inner"))["on"] == ["read_source"]


def test_an_untracked_subfolder_is_like_a_folder_outside_git(project):
    inner = furnish(beside(committed(project), "project/inner").write(FILES))
    shutil.rmtree(inner.root)
    assert state_of(beside(project, "project/inner")) == NOTHING


def test_where_files_have_no_birth_time_only_a_repository_is_followed(make, monkeypatch):
    monkeypatch.setattr(identity, "birth_time", lambda path: 0)
    renamed = moved(furnish(make()), "renamed")
    assert state_of(renamed) == (EVERYTHING if (renamed.root / ".git").exists() else TIGHTENED)


def test_a_daemon_left_at_the_old_path_gives_way(project):
    old = furnish(committed(project)).start()
    project.hook(edited("README.md"))
    wait_for(lambda: old.get("/api/activity")["calls"])
    renamed = moved(project, "renamed")
    assert len(renamed.start().get("/api/activity")["calls"]) == 1
    assert not old.is_alive()
    renamed.close()


def test_a_daemon_never_maps_another_project_that_takes_its_path(project):
    daemon = committed(project).start()
    renamed = moved(project, "renamed")
    unrelated(project)
    wait_for(lambda: not daemon.is_alive())
    revisions = range(1, renamed.graph()["revision"] + 1)
    assert not any("module:other.py" in node_ids(renamed.graph("--revision", each)) for each in revisions)


@pytest.mark.parametrize("record", ["projects/*/worktree.json", "repositories/*/repository.json"])
def test_a_damaged_record_is_written_again(project, record):
    next(furnish(committed(project)).data_dir.glob(record)).write_text("{")
    assert state_of(project) | {"on": []} == EVERYTHING | {"on": []}
    assert "display_evidence" not in state_of(project)["on"]


def test_the_data_folder_may_lie_inside_the_project(project):
    project.data_dir = project.root / ".state"
    (project.data_dir / "repositories").mkdir(parents=True)
    (project.data_dir / "repositories/stray.py").touch()
    with opened(furnish(project.write(FILES))) as workspace:
        assert not any(path.startswith(".state") for path in workspace.state.artifacts)


@pytest.mark.parametrize("is_seen_there", [False, True])
def test_a_worktree_whose_repository_has_moved_away_keeps_its_tightened_switches(project, is_seen_there):
    worktree = linked(furnish(committed(project)))
    main = moved(project, "renamed")
    if is_seen_there:
        state_of(main)
    assert state_of(worktree)["on"] == TIGHTENED["on"]
