"""`kill -9` while state is upgraded or follows a move loses nothing. `--soak` tries every step."""

import json
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.projects import released
from tests.projects.helpers import EVERYTHING, beside, committed, furnish, moved, opened, state_of


@pytest.fixture
def dies():
    """Opens a project in a process that is killed at this step. False if it finished first."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}

    def dies(project, step):
        print(json.dumps([str(project.root), str(project.data_dir), step]), file=program.stdin, flush=True)
        status = int(program.stdout.readline())
        assert status in (0, -signal.SIGKILL)
        return status != 0

    with subprocess.Popen([sys.executable, "-m", "tests.projects.dying"], **pipes) as program:
        yield dies


@pytest.mark.parametrize("reopened_first", [0, 1])
def test_a_kill_at_any_step_of_the_upgrade(tmp_path, dies, soak, reopened_first):
    worktrees = dict(zip(("main", "linked"), released.worktrees(tmp_path), strict=True))
    main, order = worktrees["main"], list(worktrees.items())[:: -1 if reopened_first else 1]
    for step in count(soak(3 * reopened_first, 0), soak(7, 1)):
        shutil.rmtree(main.data_dir, ignore_errors=True)
        for name, project in worktrees.items():
            released.restore(name, project)
        if not dies(main, step):
            break
        for name, project in order:
            before = released.answers(name)
            assert state_of(project) == released.MERGED | {"tasks": [before["task"]["title"]]}, step
            with opened(project) as workspace:
                first = workspace.read(lambda view: view.graph_at(1).snapshot())
            assert sorted(node.id for node in first.nodes) == before["history"]["1"]
        assert any(b'"Prices are net"' in file.read_bytes() for file in main.repository_dir.glob("earlier-*.json"))
        assert released.SECRET.encode() not in main.stored_bytes(), step
    assert step > 20


def test_a_kill_at_any_step_of_a_move_onto_another_projects_path(project, dies):
    first, second = furnish(committed(project)), committed(beside(project, "second", git=True).write({"b.py": ""}))
    second.run("task", "open", "Second")
    for step in count():
        names = first.root.name, second.root.name
        spare = moved(first, "spare")
        second, first = moved(second, names[0]), moved(spare, names[1])
        if not dies(first, step):
            break
        assert (state_of(second)["tasks"], state_of(first)) == (["Second"], EVERYTHING), step
    assert step > 3
