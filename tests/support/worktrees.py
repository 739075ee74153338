"""Linked git worktrees of a scratch project, and the daemons that start in them."""

from tests.support.daemon import wait_for
from tests.support.project import ScratchProject


def add_worktree(project, path, branch=None):
    """`path` counts from the folder that holds the project, so `project/x` lies inside the main checkout."""
    other = ScratchProject(project.root.parent, path, git=False)
    project.git("worktree", "add", "-q", *(("-b", branch) if branch else ()), str(other.root))
    return other


def started_daemon(worktree):
    """Waits for the daemon that something else starts there."""
    wait_for((worktree.state_dir / "daemon.json").exists)
    return worktree.daemon()


def calls_of(daemon):
    return [(call["category"], call["paths"], call["outcome"]) for call in daemon.get("/api/activity")["calls"]]
