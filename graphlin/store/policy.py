"""Stores a repository's privacy switches, in a file of their own so that rebuilding the graph never loosens them."""

import json
from collections.abc import Callable
from pathlib import Path

from attrs import asdict

from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.folder import locked, replace_file

POLICY_FILE = "policy.json"


def load_policy(repository_dir: Path) -> Policy:
    path = repository_dir / POLICY_FILE
    try:
        policy = Policy(**json.loads(path.read_bytes()))
        if all(isinstance(switch, bool) for switch in asdict(policy).values()):
            return policy
    except (FileNotFoundError, NotADirectoryError):
        return Policy()
    except (OSError, ValueError, TypeError):
        pass
    raise UserError(f"{path} does not hold the privacy switches; delete it, then set them again with `graphlin policy`")


def save_policy(repository_dir: Path, policy: Policy) -> None:
    replace_file(repository_dir / POLICY_FILE, json.dumps(asdict(policy), indent=2).encode())


def update_policy(repository_dir: Path, change: Callable[[Policy], Policy]) -> None:
    """Change the stored switches, without undoing what another worktree's process sets at the same moment."""
    with locked(repository_dir):
        save_policy(repository_dir, change(load_policy(repository_dir)))
