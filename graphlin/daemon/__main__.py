"""The entry point of a background daemon. It is a `__main__` so that workers do not spend a second importing it."""

import os
import sys
from pathlib import Path

from graphlin.daemon.client import Client
from graphlin.model.errors import UserError
from graphlin.workspace.memory import tune_for_command
from graphlin.worktree.project import Project


def _serve_detached(root: str, data_dir: str, lock: str, port: str, idle_exit_s: str) -> None:
    tune_for_command()
    from graphlin.daemon.main import serve  # It imports 100 ms faster once the collector is tuned.

    def close_standard_error(client: Client) -> None:
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())

    os.set_inheritable(int(lock), False)
    try:
        with open(int(lock), "ab") as held:
            serve(Project(Path(root), Path(data_dir)), held, int(port), float(idle_exit_s), close_standard_error)
    except UserError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _serve_detached(*sys.argv[1:])
