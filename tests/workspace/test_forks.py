import os
import time

import pytest

from graphlin.core.pipeline.linker import Linker
from graphlin.workspace import forks
from tests.extraction.cases import load_cases
from tests.support.linking import encoded_facts


@pytest.fixture(autouse=True)
def one_fork(monkeypatch):
    monkeypatch.setattr(forks, "_fork_count", lambda items: 1)


def test_results_come_in_order_from_both_processes():
    def work(item):
        time.sleep(0.005)
        return item, os.getpid()

    items, pids = zip(*forks.spread(work, range(200)), strict=True)
    assert items == tuple(range(200))
    assert len(set(pids)) == 2


@pytest.mark.parametrize("mishap", [lambda: os._exit(1), lambda: time.sleep(600), lambda: 1 / 0])
def test_the_caller_redoes_the_share_of_a_fork_that_dies_hangs_or_fails(monkeypatch, mishap):
    monkeypatch.setattr(forks, "MIN_PATIENCE_S", 0.1)
    caller = os.getpid()

    def work(item):
        time.sleep(0.002)
        return item if os.getpid() == caller else mishap()

    assert forks.spread(work, range(100)) == list(range(100))


def test_linking_on_two_cores_gives_the_same_claims():
    files = {
        f"case{number}/{path}": text for number, case in enumerate(load_cases()) for path, text in case.files.items()
    }
    facts = encoded_facts(files)
    assert Linker("project", forks.spread).update(facts) == Linker("project").update(facts)
