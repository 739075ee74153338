"""A project's optional `graphlin.toml`."""

import tomllib
from difflib import get_close_matches

from attrs import frozen

from graphlin.core.privacy import redact
from graphlin.core.text import decode_text
from graphlin.model.errors import UserError

CONFIG_FILE = "graphlin.toml"
MAX_CONFIG_BYTES = 1 << 20
_KEYS = ("exclude", "layers", "forbid", "checks")


@frozen
class Config:
    exclude: tuple[str, ...] = ()
    """Patterns in .gitignore's syntax."""


def parse_config(content: bytes) -> Config:
    try:
        document = tomllib.loads(decode_text(content))
    except (ValueError, RecursionError) as error:
        raise _refusal(f"is not valid TOML ({error}); mend that line") from None
    for key in document:
        if key not in _KEYS:
            remedy = " or ".join(get_close_matches(key.lower(), _KEYS) or _KEYS)
            raise _refusal(f"has an unknown key {key!r}; use {remedy}")
    exclude = document.get("exclude", [])
    if not isinstance(exclude, list) or not all(isinstance(pattern, str) for pattern in exclude):
        raise _refusal('needs a list of patterns for `exclude`; write exclude = ["legacy/**"]')
    return Config(tuple(pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in exclude))


def _refusal(cause: str) -> UserError:
    return UserError(f"{CONFIG_FILE} {redact(cause)}")
