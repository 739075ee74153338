"""`kill -9` during a patch of several files leaves all of it or none."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from tests.govern.shop import Bench, edit
from tests.support.project import ScratchProject

BEFORE = {"a.txt": b"a\r\n", "b.txt": b"b\n", "z.txt": b"z\n"}
EDITS = [edit("a.txt", "a", "A"), {"path": "b.txt", "delete": True}, edit("c/d.txt", "", "d"), edit("z.txt", "z", "Z")]
AFTER = {"a.txt": b"A\r\n", "c": None, "c/d.txt": b"d", "z.txt": b"Z\n"}


@pytest.fixture
def crashes(tmp_path):
    """A project for each moment at which the patch can die, as that death left it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}

    def each(program):
        for step in count():
            project = ScratchProject(tmp_path / str(step), git=False).write(BEFORE)
            order = [str(project.root), str(project.data_dir), step, Bench(project).open(*BEFORE), EDITS]
            print(json.dumps(order), file=program.stdin, flush=True)
            if (status := int(program.stdout.readline())) == 0:
                return
            assert status == -signal.SIGKILL
            yield Bench(project)

    with subprocess.Popen([sys.executable, "-m", "tests.govern.dying"], **pipes) as program:
        yield each(program)


def is_torn(bench):
    files = bench.files()
    return files["a.txt"] == AFTER["a.txt"] and files["z.txt"] == BEFORE["z.txt"]


def test_at_every_step_a_restart_finds_all_with_a_receipt_or_none_without(crashes):
    endings = []
    for bench in crashes:
        was_torn, receipts = is_torn(bench), len(bench.task()["receipts"])
        assert (bench.files(), receipts) in ((BEFORE, 0), (AFTER, 1))
        endings.append((was_torn, receipts))
    assert set(endings) == {(False, 0), (True, 1), (False, 1)}


def test_an_edit_made_between_the_crash_and_the_restart_is_never_lost(crashes):
    torn = filter(is_torn, crashes)
    for edited, rest in ((["z.txt"], BEFORE), (["a.txt"], AFTER), (["a.txt", "z.txt"], None)):
        bench, mine = next(torn), dict.fromkeys(edited, b"mine")
        bench.project.write(mine)
        task = bench.task()
        assert mine.items() <= bench.files().items()
        assert bench.files() == rest | mine if rest else "only part of it stands" in task["clashes"][0]


def test_a_daemon_killed_among_its_renames_finishes_them_when_it_starts_again(project):
    paths = [f"{number:03}.txt" for number in range(400)]
    bench = Bench(project.write(dict.fromkeys(paths, "old")))
    patch = {"action": "patch", "token": bench.open(*paths), "edits": [edit(path, "old", "new") for path in paths]}
    daemon = project.start()
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(daemon.post, "/api/agent/task", patch)
        while (project.root / paths[0]).read_text() == "old" and not sending.done():
            pass
        daemon.kill()
    project.start()
    assert bench.files() == dict.fromkeys(paths, b"new")
    assert len(project.json("task", "show", "T1", "--json")["receipts"]) == 1
