"""Runs a function over many items in a pool of worker processes, to use every core for parsing and linking."""

import multiprocessing
import os
import pickle
import signal
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import chdir, suppress
from multiprocessing import forkserver, resource_tracker
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from graphlin.workspace.memory import tune_for_worker
from graphlin.worktree.git import git_hint

ITEMS_PER_WORKER = 60
_PRELOADED = ["graphlin.workspace.survey", "graphlin.core.pipeline.linking", "graphlin.core.pipeline.redaction"]
_CHUNKS_PER_WORKER = 50

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Map `work` over the items in worker processes, in order. If the workers fail, this process does the rest."""
    done = 0
    if (workers := worker_count(len(items))) > 1:
        # A sandbox may forbid the pool, and the system may end a worker.
        with suppress(OSError, EOFError, NotImplementedError, BrokenExecutor):
            pool = ProcessPoolExecutor(workers, _context(), _start_worker, (pickle.dumps(work),))
            try:
                for result in pool.map(_run, items, chunksize=1 + len(items) // (workers * _CHUNKS_PER_WORKER)):
                    yield result
                    done += 1
            finally:
                pool.shutdown(cancel_futures=True)
    yield from map(work, items[done:])


def start_early(items: int) -> None:
    """Start the fork server ahead of need if `items` files are enough for a pool, since it takes half a second."""
    if worker_count(items) > 1:
        with suppress(OSError):
            _context()


def prepare_first_scan(root: Path) -> None:
    """Start the fork server for a project that git says is large, even before the scanning code is imported."""
    start_early(git_hint(root, "ls-files", "-z").count(b"\0") // 2)


def worker_count(items: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # Each takes 50 MB or more, which only a large project repays.
    return min(cores, items // ITEMS_PER_WORKER, 4 if items < 3_000 else 8)


def _context() -> multiprocessing.context.BaseContext:
    """Start the fork server: a process with no threads that imports Graphlin once, and from which workers start."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    # The new processes import from the folder that they start in, which must not be the project being scanned.
    with chdir(sysconfig.get_path("stdlib")):
        resource_tracker.ensure_running()
        # The server and its workers inherit this mask, so that Ctrl-C stops this process alone, which stops them.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return context


def _start_worker(pickled_work: bytes) -> None:
    global _work
    Thread(target=_exit_with_parent, daemon=True).start()
    tune_for_worker()
    _work = pickle.loads(pickled_work)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _work(item)
