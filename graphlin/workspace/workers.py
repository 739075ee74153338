"""Parsing many files on several cores.

The caller works too.
`multiprocessing` would not do: its children put the current folder, which may be the repository, on the import path.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

from graphlin.model.artifact import Artifact
from graphlin.model.policy import Policy
from graphlin.workspace.sighting import RECURSION_LIMIT, Sighting, study
from graphlin.workspace.tickets import extra_processes, in_chunks, issue_tickets, take_tickets
from graphlin.worktree.files import Files

FILES_PER_WORKER = 120
"""Starting a worker costs about as much as parsing half this many files."""

_Job = tuple[str, Artifact | None]


def study_all(root: Path, jobs: Sequence[_Job], policy: Policy, report: Callable[[int], None]) -> list[Sighting]:
    """`report` is told how many files are done, and may raise to give up."""
    chunks = in_chunks(jobs)
    files = Files(root)
    done: dict[int, list[Sighting]] = {}
    with ExitStack() as stack:
        tickets = issue_tickets(stack, len(chunks))
        count = extra_processes(len(jobs), FILES_PER_WORKER)
        order = pickle.dumps((os.getpid(), root, chunks, policy, tickets)) if count else b""
        errands = [_hire(stack, order, tickets, done) for _ in range(count)]
        for number in take_tickets(tickets):
            report(number * len(chunks[0]))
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


def _work() -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.freeze()
    gc.set_threshold(100_000)
    employer, root, chunks, policy, tickets = pickle.load(sys.stdin.buffer)
    files = Files(root)
    done = {}
    for number in take_tickets(tickets):
        if os.getppid() != employer:
            return
        done[number] = [study(files, path, known, policy) for path, known in chunks[number]]
    with suppress(BrokenPipeError):
        pickle.dump(done, sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _work()
    os._exit(0)
