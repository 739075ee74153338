"""Stores the privacy switches, in a file of their own so that rebuilding the graph never loosens them."""

import json
from pathlib import Path

from attrs import asdict

from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.folder import replace_file

_FILE = "policy.json"


def load_policy(state_dir: Path) -> Policy:
    path = state_dir / _FILE
    try:
        policy = Policy(**json.loads(path.read_bytes()))
        if all(isinstance(switch, bool) for switch in asdict(policy).values()):
            return policy
    except (FileNotFoundError, NotADirectoryError):
        return Policy()
    except (OSError, ValueError, TypeError):
        pass
    raise UserError(f"{path} does not hold the privacy switches; delete it, then set them again with `graphlin policy`")


def save_policy(state_dir: Path, policy: Policy) -> None:
    replace_file(state_dir / _FILE, json.dumps(asdict(policy), indent=2).encode())
