"""Asking git, in a way that runs nothing the repository's configuration names and writes nothing."""

import os
import subprocess
from pathlib import Path

from graphlin.worktree.project import repository_root

_TIMEOUT_S = 20
_SAFE_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would fetch what it lacks, through a transport command of the repository's choosing.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}


def run_git(folder: Path, *arguments: str, input: bytes = b"") -> bytes | None:
    """The command's output, or None when there is no repository, no git, or git refuses."""
    top = repository_root(folder)
    if top is None:
        return None
    # Inside a git hook, GIT_DIR and GIT_INDEX_FILE describe another view of the repository.
    inherited = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key[:10] == "GIT_CONFIG"}
    options = ("--no-pager", f"--work-tree={top}", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
    try:
        done = subprocess.run(
            ["git", "-C", folder, *options, *arguments],
            env=inherited | _SAFE_ENVIRONMENT,
            input=input,
            capture_output=True,
            timeout=_TIMEOUT_S,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None
