import os
import signal
import time
from functools import partial

import pytest

from graphlin.core.pipeline.linker import Linker
from graphlin.packs import load_rules
from graphlin.workspace import pool
from tests.extraction.cases import load_cases
from tests.support.linking import encoded_facts
from tests.support.project import node_ids


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr(pool, "worker_count", lambda items: 2)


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
    facts, rules = encoded_facts(files), load_rules()
    assert Linker("project", rules, pool.parallel_map).update(facts) == Linker("project", rules).update(facts)


def test_workers_run_none_of_the_projects_code_and_leave_nothing_behind(project, tmp_path):
    ran, scratch = tmp_path / "ran", tmp_path / "scratch"
    scratch.mkdir()
    shadows = {
        f"{name}.py": f"open({str(ran)!r}, 'w')\n" for name in ("multiprocessing", "random", "graphlin", "attrs")
    }
    project.write(shadows | {f"m{number}.py": "def f(): ...\n" for number in range(4 * pool.ITEMS_PER_WORKER)})
    done = project.run("scan", env={"TMPDIR": str(scratch)})
    assert (done.stderr, ran.exists(), list(scratch.iterdir())) == ("", False, [])
    assert "function:m7.py#f" in node_ids(project.graph())
