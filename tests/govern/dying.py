"""Run as a program: for each line of input, patches in a child that kills itself before its Nth change to the disk."""

import json
import os
import signal
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

from graphlin.store.kept import DocumentStore
from graphlin.workspace.tasks import patching  # noqa: F401  (imported once, for all the children)
from graphlin.worktree.project import Project
from tests.govern.shop import Bench


def die_at(step):
    steps = count()

    def fatal(real):
        def call(*arguments, **options):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **options)

        return call

    os.replace, os.unlink, os.fsync, DocumentStore.write = map(
        fatal, (os.replace, os.unlink, os.fsync, DocumentStore.write)
    )


if __name__ == "__main__":
    for line in sys.stdin:
        root, data_dir, step, token, edits = json.loads(line)
        if (child := os.fork()) == 0:
            project = Project(Path(root), Path(data_dir))
            die_at(step)
            Bench(SimpleNamespace(located=project, state_dir=project.state_dir)).patch(token, *edits)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
