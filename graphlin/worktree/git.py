"""Runs git in a way that writes nothing, and runs nothing that the repository's configuration names."""

import os
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from graphlin.worktree.project import repository_root

_TIMEOUT_S = 20
_SAFE_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would fetch what it lacks, through a transport command of the repository's choosing.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}


def run_git(folder: Path, *arguments: str, input: bytes = b"") -> bytes | None:
    """Run git and return its output, or None if there is no repository, git is missing or it fails."""
    top = repository_root(folder)
    if top is None:
        return None
    # Inside a git hook, GIT_DIR and GIT_INDEX_FILE describe another view of the repository.
    inherited = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key[:10] == "GIT_CONFIG"}
    options = ("--no-pager", f"--work-tree={top}", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
    try:
        command = ["git", "-C", os.fspath(folder), *options, *arguments]
        git = Popen(command, env=inherited | _SAFE_ENVIRONMENT, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    except (OSError, ValueError):
        return None
    with git:
        try:
            output, _ = git.communicate(input, _TIMEOUT_S)
        except TimeoutExpired:
            return None
        finally:
            git.kill()
    return output if git.returncode == 0 else None
