"""Runs git in a way that writes nothing, and runs nothing that the repository's configuration names."""

import os
import shutil
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired

from graphlin.model.errors import UserError
from graphlin.worktree.project import repository_root

_TIMEOUT_S = 60
_LONGEST_MESSAGE = 1000
_SAFE_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would fetch what it lacks, through a transport command of the repository's choosing.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",  # Its messages are matched in English.
}
_NO_REPOSITORY = "not a git repository"
_MISSING = "it is not on PATH"
GIT_FAILED = "Git failed"
"""The words that start the message of each `GitFailed`."""


class GitFailed(UserError):
    """Raised when git gives no answer: it refuses the repository, finds it damaged, takes too long or is missing."""

    def __init__(self, said: str, remedy: str = "mend that, and try again") -> None:
        super().__init__(f"{GIT_FAILED} ({said}); {remedy}")
        self.said, self.remedy = said, remedy


def run_git(folder: Path, *arguments: str, input: bytes = b"") -> bytes | None:
    """Run git and return its output. None means that git answers no, or that there is no repository or no git to ask.

    Any other failure raises `GitFailed`. A worktree whose link to its repository is broken counts as having none.
    """
    if (top := repository_root(folder)) is None:
        return None
    try:
        return _run(top, folder, arguments, input)
    except GitFailed as failure:
        if failure.said == _MISSING or (_NO_REPOSITORY in failure.said and not os.path.exists(top / ".git/index")):
            return None
        raise


def git_hint(folder: Path, *arguments: str) -> bytes:
    """Run git for an answer that no result depends on. If it fails, the output is empty."""
    try:
        return run_git(folder, *arguments) or b""
    except GitFailed:
        return b""


def has_repository(folder: Path) -> bool:
    """Whether a folder is in a git repository. Raises `GitFailed` if git cannot use it, or the link to it is broken."""
    if (top := repository_root(folder)) and (os.path.isfile(top / ".git") or not shutil.which("git")):
        return bool(_run(top, folder, ("rev-parse", "--git-dir"), b""))
    return bool(run_git(folder, "rev-parse", "--git-dir"))


def _run(top: Path, folder: Path, arguments: tuple[str, ...], input: bytes) -> bytes | None:
    # Inside a git hook, GIT_DIR and GIT_INDEX_FILE describe another view of the repository.
    inherited = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key[:10] == "GIT_CONFIG"}
    options = ("--no-pager", f"--work-tree={top}", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
    try:
        command = ["git", "-C", os.fspath(folder), *options, *arguments]
        git = Popen(command, env=inherited | _SAFE_ENVIRONMENT, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except FileNotFoundError:
        raise GitFailed(_MISSING, f"install git, since {top} is a git repository") from None
    except (OSError, ValueError) as error:
        raise GitFailed(f"it cannot be started: {error}") from None
    with git:
        try:
            output, messages = git.communicate(input, _TIMEOUT_S)
        except TimeoutExpired:
            raise GitFailed(f"no answer in {_TIMEOUT_S} seconds", "see that `git status` works there") from None
        finally:
            git.kill()
    if git.returncode == 0:
        return output
    said = " ".join(messages.decode(errors="replace").split())
    if git.returncode == 1 and "error:" not in said:
        return None
    raise GitFailed("".join(filter(str.isprintable, said))[:_LONGEST_MESSAGE] or f"exit status {git.returncode}")
