import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from graphlin.core.pipeline.linker import Linker
from graphlin.packs import load_rules
from graphlin.workspace import pool
from tests.extraction.cases import load_cases
from tests.support.daemon import wait_for
from tests.support.linking import parsed_files
from tests.support.project import GRAPHLIN, PATIENCE_S, node_ids


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr(pool, "worker_count", lambda items: 2)


@pytest.fixture
def scratch():
    """A temporary folder for the pool. Below `tmp_path`, its socket's path would be too long."""
    with TemporaryDirectory() as folder:
        yield Path(folder)


def with_pid(item):
    time.sleep(0.005)
    return item, os.getpid()


def dies_in_a_worker(caller, item):
    if item == 60 and os.getpid() != caller:
        os.kill(os.getpid(), signal.SIGKILL)
    return item


def test_results_come_in_order_from_other_processes(two_workers):
    items, pids = zip(*pool.parallel_map(with_pid, range(200)), strict=True)
    assert items == tuple(range(200))
    assert os.getpid() not in pids


def test_the_caller_finishes_the_work_of_a_worker_that_dies(two_workers):
    assert list(pool.parallel_map(partial(dies_in_a_worker, os.getpid()), range(100))) == list(range(100))


def test_linking_in_workers_gives_the_same_claims(two_workers):
    files = {
        f"case{number}/{path}": text for number, case in enumerate(load_cases()) for path, text in case.files.items()
    }
    facts, rules = parsed_files(files), load_rules()
    pooled, alone = (Linker("project", rules, each).update(facts) for each in (pool.parallel_map, map))
    assert (pooled.claims, pooled.gaps) == (alone.claims, alone.gaps)


@pytest.mark.parametrize("flags", [[], ["-E"]])
def test_workers_run_none_of_the_projects_code_and_leave_nothing_behind(project, tmp_path, scratch, flags):
    ran = tmp_path / "ran"
    shadows = {
        f"{name}.py": f"open({str(ran)!r}, 'w')\n" for name in ("multiprocessing", "random", "graphlin", "attrs")
    }
    project.write(shadows | {f"m{number}.py": "def f(): ...\n" for number in range(4 * pool.ITEMS_PER_WORKER)})
    command, env = [sys.executable, *flags, GRAPHLIN, "scan"], project.env | {"TMPDIR": str(scratch)}
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True, check=True)
    assert (done.stderr, ran.exists(), list(scratch.iterdir())) == ("", False, [])
    assert "function:m7.py#f" in node_ids(project.graph())


def test_ctrl_c_ends_a_scan_and_its_workers_quietly(project, scratch):
    project.write({f"m{number}.py": "def f(a):\n    return g(a.b, [1, 2])\n" * 400 for number in range(600)})
    project.env["TMPDIR"] = str(scratch)
    with project.spawn("scan", start_new_session=True) as scan:
        # The resource tracker, the fork server and a worker.
        wait_for(lambda: len(psutil.Process(scan.pid).children(recursive=True)) > 2)
        os.killpg(scan.pid, signal.SIGINT)
        assert scan.communicate(timeout=PATIENCE_S) == ("", "")
    assert (scan.returncode, list(scratch.iterdir())) == (130, [])
