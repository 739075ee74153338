"""A project's optional `graphlin.toml`."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from attrs import field, frozen

from graphlin.core.privacy import redact
from graphlin.core.text import decode_text
from graphlin.model.errors import UserError

CONFIG_FILE = "graphlin.toml"
MAX_CONFIG_BYTES = 1 << 20
_RULE_KEYS = ("layers", "forbid", "exempt", "audit")
_KEYS = ("exclude", *_RULE_KEYS, "checks")


@frozen
class Config:
    exclude: tuple[str, ...] = ()
    """Patterns in .gitignore's syntax."""
    rules: Mapping[str, object] = field(factory=dict)
    """As written. `core.govern.rules` reads them, so a faulty rule stops `check` and not the map."""
    checks: object = field(factory=dict)
    """As written, for `core.govern.checks`."""


def parse_config(content: bytes) -> Config:
    try:
        document = tomllib.loads(decode_text(content))
    except (ValueError, RecursionError) as error:
        raise refusal(f"is not valid TOML ({error}); mend that line") from None
    require_known(document, _KEYS)
    exclude = document.get("exclude", [])
    if not isinstance(exclude, list) or not all(isinstance(pattern, str) for pattern in exclude):
        raise refusal('needs a list of patterns for `exclude`; write exclude = ["legacy/**"]')
    patterns = tuple(pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in exclude)
    return Config(patterns, {key: document[key] for key in _RULE_KEYS if key in document}, document.get("checks", {}))


def require_known(words: Collection[str], known: Sequence[str], what: str = "key", where: str = "") -> None:
    for word in words:
        if word not in known:
            remedy = " or ".join(get_close_matches(word.lower(), known) or known)
            raise refusal(f"has an unknown {what} {word[:80]!r}{where}; use {remedy}")


def refusal(cause: str) -> UserError:
    return UserError(f"{CONFIG_FILE} {redact(cause)}")
