"""Parsing many files on several cores.

The caller works too. Every process takes the number of its next chunk from one pipe, so the load balances itself.
`multiprocessing` would not do: its children put the current folder, which may be the repository, on the import path.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

from graphlin.model.artifact import Artifact
from graphlin.model.policy import Policy
from graphlin.workspace.sighting import RECURSION_LIMIT, Sighting, study
from graphlin.worktree.files import Files

FILES_PER_WORKER = 120
"""Starting a worker costs about as much as parsing half this many files."""

_MAX_CHUNKS = 256
_MIN_CHUNK = 4

_Job = tuple[str, Artifact | None]


def study_all(root: Path, jobs: Sequence[_Job], policy: Policy, report: Callable[[int], None]) -> list[Sighting]:
    """`report` is told how many files are done, and may raise to give up."""
    size = max(_MIN_CHUNK, -(-len(jobs) // _MAX_CHUNKS))
    chunks = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    files = Files(root)
    done: dict[int, list[Sighting]] = {}
    with ExitStack() as stack:
        tickets, dispenser = os.pipe()
        stack.callback(os.close, tickets)
        os.write(dispenser, bytes(range(len(chunks))))
        os.close(dispenser)
        count = _worker_count(len(jobs))
        order = pickle.dumps((os.getpid(), root, chunks, policy, tickets)) if count else b""
        errands = [_hire(stack, order, tickets, done) for _ in range(count)]
        for number in _take(tickets):
            report(number * size)
            done[number] = [study(files, *job, policy) for job in chunks[number]]
        for errand in filter(None, errands):
            if len(done) < len(chunks):
                errand.join()
    # A chunk is absent if its worker was killed.
    return [
        sighting
        for number, chunk in enumerate(chunks)
        for sighting in done.get(number) or [study(files, *job, policy) for job in chunk]
    ]


def _worker_count(jobs: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # Each worker takes about 50 MB, which only a large project repays.
    return min(cores - 1, jobs // FILES_PER_WORKER, 3 if jobs < 3_000 else 7)


def _hire(stack: ExitStack, order: bytes, tickets: int, done: dict[int, list[Sighting]]) -> Thread | None:
    try:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[tickets],
        )
    except OSError:
        return None

    def collect() -> None:
        results, _ = worker.communicate(order)
        if worker.returncode == 0:
            done.update(pickle.loads(results))

    errand = Thread(target=collect, daemon=True)
    errand.start()
    stack.callback(errand.join)
    stack.callback(worker.kill)
    return errand


def _take(tickets: int) -> Iterator[int]:
    while ticket := os.read(tickets, 1):
        yield ticket[0]


def _work() -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.freeze()
    gc.set_threshold(100_000)
    employer, root, chunks, policy, tickets = pickle.load(sys.stdin.buffer)
    files = Files(root)
    done = {}
    for number in _take(tickets):
        if os.getppid() != employer:
            return
        done[number] = [study(files, path, known, policy) for path, known in chunks[number]]
    with suppress(BrokenPipeError):
        pickle.dump(done, sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _work()
    os._exit(0)
