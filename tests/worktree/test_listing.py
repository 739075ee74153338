"""Which files belong to a project, with git and without."""

import os

import pytest

from graphlin.model.errors import UserError
from graphlin.worktree.files import FileReader, Missing, NeverRead
from graphlin.worktree.listing import Listing
from graphlin.worktree.project import Project
from tests.support.project import ScratchProject


@pytest.fixture(params=["git", "plain"])
def folder(request, tmp_path):
    return ScratchProject(tmp_path, git=request.param == "git")


def listed(project, within=None):
    return {path for path in Listing(project.located).files(within) if path.endswith(".py")}


def test_ignore_files_apply_at_every_level(folder):
    folder.write({".gitignore": "\ufeffbuild/\r\n*_gen.py\n", "app/.gitignore": "!keep_gen.py\n/local.py\n"})
    folder.write(dict.fromkeys(["a.py", "build/b.py", "c_gen.py", "app/keep_gen.py", "app/local.py"], ""))
    folder.write({"app/deep/local.py": ""})
    assert listed(folder) == {"a.py", "app/keep_gen.py", "app/deep/local.py"}
    assert listed(folder, ["app/deep", "c_gen.py"]) == {"app/deep/local.py"}
    assert Listing(folder.located).folders() == {"", "app", "app/deep"}


def test_dependencies_are_left_out_though_nothing_ignores_them(folder):
    folder.write(dict.fromkeys(["a.py", "node_modules/x/b.py", "env/pyvenv.cfg", "env/bin/activate_this.py"], ""))
    assert listed(folder) == {"a.py"}
    assert listed(folder, ["env/bin/activate_this.py"]) == set()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_exclude(folder, encoding):
    config = '# Café\r\nexclude = ["legacy/**", "./old", "*_draft.py"]\r\n'.encode(encoding)
    folder.write({"graphlin.toml": config})
    folder.write(dict.fromkeys(["a.py", "legacy/x/b.py", "old/c.py", "new/old/d.py", "new/e_draft.py"], ""))
    assert listed(folder) == {"a.py", "new/old/d.py"}


@pytest.mark.parametrize(
    ("config", "named"),
    [("exclude = [", "not valid TOML"), ("excludes = []", "use exclude"), ('exclude = "a"', "list of patterns")],
)
def test_bad_configuration_is_named(project, config, named):
    with pytest.raises(UserError, match=named):
        Listing(project.write({"graphlin.toml": config}).located)


@pytest.mark.parametrize("name", ["graphlin.TOML", "Graphlin.toml"])
def test_configuration_under_another_spelling_is_not_ignored(project, name):
    with pytest.raises(UserError, match=f"is spelt {name} here; rename it"):
        Listing(project.write({name: ""}).located)


def test_a_tracked_file_counts_even_if_ignored(project):
    project.write({"build/a.py": ""}).commit()
    project.write({".gitignore": "build/", "build/b.py": "", "untracked.py": ""})
    assert listed(project) == {"build/a.py", "untracked.py"}


def test_a_project_inside_an_ignored_folder_still_has_files(project):
    project.write({".gitignore": "scratch/", "scratch/demo/a.py": ""})
    assert Listing(Project(project.root / "scratch/demo", project.data_dir)).files() == {"a.py"}


def test_names_are_never_patterns(folder):
    folder.write(dict.fromkeys(["[id].py", "i.py", ":(top)x.py", "-o.py"], ""))
    assert listed(folder, ["[id].py", "-o.py"]) == {"[id].py", "-o.py"}


def test_listing_runs_nothing_that_the_repository_names(project, tmp_path):
    trap = tmp_path / "trap.sh"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\n")
    trap.chmod(0o755)
    project.write({"a.py": ""}).commit()
    for key in ("core.fsmonitor", "core.pager", "filter.x.clean"):
        project.git("config", key, str(trap))
    project.write({".gitattributes": "* filter=x", "a.py": "changed"})
    before = {file: file.stat().st_mtime_ns for file in project.root.rglob("*")}
    assert listed(project) == {"a.py"}
    assert not (tmp_path / "sprung").exists()
    assert {file: file.stat().st_mtime_ns for file in project.root.rglob("*")} == before


def test_no_link_is_followed_and_no_pipe_is_opened(folder, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.py").write_text("x = 1")
    (folder.root / "way_out").symlink_to(tmp_path / "outside")
    (folder.root / "link.py").symlink_to(tmp_path / "outside/private.py")
    (folder.root / "loop").symlink_to("loop")
    os.mkfifo(folder.root / "pipe.py")
    assert "way_out/private.py" not in listed(folder)
    files = FileReader(folder.root)
    for path in ("way_out/private.py", "../outside/private.py", str(tmp_path / "outside/private.py"), "loop/a.py"):
        with pytest.raises(Missing):
            files.read(path, 100)
    for path in ("link.py", "pipe.py"):
        with pytest.raises(NeverRead):
            files.read(path, 100)
