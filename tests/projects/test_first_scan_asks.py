"""A folder that is probably no project is not scanned until the user agrees."""

import os
import pty

import pytest

from graphlin.daemon.access import act, ask
from graphlin.daemon.launch import ensure_daemon
from graphlin.model.errors import ScanUnconfirmed
from graphlin.workspace.projects import first_scan
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.policy import POLICY, PolicyParams
from graphlin.workspace.usecases.summary import SUMMARY
from tests.support.project import ScratchProject


def scan(project):
    return ask(project.located, SUMMARY, NoParams()).coverage.files


@pytest.mark.parametrize(
    ("home", "git", "cause"),
    [(".", False, "is your home"), (".", True, "is your home"), ("me", False, "holds your home")],
)
def test_nothing_scans_a_home_folder_unless_it_has_a_map_already(tmp_path, monkeypatch, home, git, cause):
    project = ScratchProject(tmp_path, git=git).write({"me/a.py": ""})
    monkeypatch.setenv("HOME", str(project.root / home))
    act(project.located, POLICY, PolicyParams("display_evidence", False))
    with pytest.raises(ScanUnconfirmed, match=cause):
        scan(project)
    with pytest.raises(ScanUnconfirmed, match=cause):
        ensure_daemon(project.located)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("HOME", project.env["HOME"])
        assert scan(project) == 1
    (project.state_dir / "scan-allowed").unlink(missing_ok=True)
    assert scan(project) == 1


def test_a_folder_is_huge_by_the_files_that_count_and_only_outside_git(tmp_path, monkeypatch):
    def holding(name, files, git=False):
        return ScratchProject(tmp_path, name, git=git).write({path: "out/" * (path == ".gitignore") for path in files})

    monkeypatch.setattr(first_scan, "MAX_UNASKED_ENTRIES", 3)
    many = [f"{number}.py" for number in range(4)]
    with pytest.raises(ScanUnconfirmed, match="has over 3 files"):
        scan(holding("huge", many))
    assert scan(holding("tracked", many, git=True)) == 4
    left_out = [f"{folder}/{path}" for folder in ("out", "node_modules") for path in many]
    assert scan(holding("small", ["a.py", ".gitignore", *left_out])) == 1


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_is_asked_and_a_script_is_told_how_to_agree(tmp_path, monkeypatch, is_terminal):
    project = ScratchProject(tmp_path, "home", git=False)
    if is_terminal:
        keyboard, terminal = pty.openpty()
        for answer, status in ((b"\n", 1), (b"y\n", 0)):
            os.write(keyboard, answer)
            asked = project.run("scan", stdin=terminal, input=None, status=status).stderr
            assert "is your home folder. Scan all of it? [y/N]" in asked
        os.close(keyboard), os.close(terminal)
    else:
        [line] = project.run("start", status=2).stderr.splitlines()
        assert "is your home folder" in line and "--project" in line and "--yes" in line
        project.run("scan", "--yes")
    monkeypatch.setenv("HOME", str(project.root))
    assert scan(project) == 0
