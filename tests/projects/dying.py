"""Run as a program: for each line of input, opens a project in a child that is killed at its Nth change to the disk."""

import json
import os
import signal
import sqlite3
import sys
from itertools import count
from pathlib import Path

from graphlin.workspace.projects import registering  # noqa: F401  (imported once, for all the children)
from graphlin.workspace.projects.checking import ensure_registered
from graphlin.worktree.project import Project

CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir")


def die_at(step):
    steps, connect = count(), sqlite3.connect

    def advance(is_change):
        if is_change and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: advance(not sql.lstrip().startswith(("SELECT", "PRAGMA", "--"))))
        return connection

    sqlite3.connect = traced
    sys.addaudithook(lambda event, arguments: advance(event in CHANGES))


if __name__ == "__main__":
    for line in sys.stdin:
        root, data_dir, step = json.loads(line)
        if (child := os.fork()) == 0:
            die_at(step)
            ensure_registered(Project(Path(root), Path(data_dir)))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
