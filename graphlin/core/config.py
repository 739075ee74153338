"""Parses a project's optional `graphlin.toml`."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from attrs import field, frozen

from graphlin.core.declarations import CONFIGURABLE, Declared
from graphlin.core.patterns import is_pattern
from graphlin.core.privacy import redact
from graphlin.core.text import decode_text
from graphlin.model.errors import UserError

CONFIG_FILE = "graphlin.toml"
MAX_CONFIG_BYTES = 1 << 20
_RULE_KEYS = ("layers", "forbid", "exempt", "audit", "allow_unread", "ignore_edges")
_KEYS = ("exclude", "files", "packs", *_RULE_KEYS, "checks")


@frozen
class Config:
    """A project's settings from `graphlin.toml`: files to exclude, dependency rules, test commands and rule packs."""

    exclude: tuple[str, ...] = ()
    """Patterns in .gitignore's syntax."""
    rules: Mapping[str, object] = field(factory=dict)
    """As written. `core.govern.rules` reads them, so a faulty rule stops `check` and not the map."""
    checks: object = field(factory=dict)
    """As written, for `core.govern.checks`."""
    packs: tuple[str, ...] = ()
    """Patterns for the paths of the project's own rule packs."""
    files: Mapping[Declared, tuple[str, ...]] = field(factory=dict)
    """Patterns, in .gitignore's syntax, for the files that are the product's, generated, and so on."""

    @property
    def hidden(self) -> tuple[str, ...]:
        """The patterns that take files off the map, or out of the system view."""
        marked = (patterns for declared, patterns in self.files.items() if declared is not Declared.PRODUCT)
        return self.exclude + sum(marked, ())


def parse_config(content: bytes) -> Config:
    try:
        document = tomllib.loads(decode_text(content))
    except (ValueError, RecursionError) as error:
        raise refusal(f"is not valid TOML ({error}); mend that line") from None
    require_known(document, _KEYS)
    exclude, packs = path_patterns(document, "exclude"), _patterns(document, "packs", "tools/graphlin/*.toml")
    table = document.get("files", {})
    if not isinstance(table, dict):
        raise refusal('needs a table for `files`; write [files] and then product = ["src/vendor/**"]')
    require_known(table, CONFIGURABLE, where=" in [files]")
    files = {Declared(key): path_patterns(table, key) for key in table}
    rules = {key: document[key] for key in _RULE_KEYS if key in document}
    return Config(exclude, rules, document.get("checks", {}), packs, files)


def path_patterns(document: Mapping[str, object], key: str) -> tuple[str, ...]:
    patterns = _patterns(document, key, "legacy/**")
    if invalid := [pattern for pattern in patterns if not is_pattern(pattern)]:
        raise refusal(f"has an invalid pattern {invalid[0]!r}; use the syntax of .gitignore")
    return tuple(pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in patterns)


def _patterns(document: Mapping[str, object], key: str, example: str) -> tuple[str, ...]:
    patterns = document.get(key, [])
    if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
        raise refusal(f'needs a list of patterns for `{key}`; write {key} = ["{example}"]')
    return tuple(patterns)


def require_known(words: Collection[str], known: Sequence[str], what: str = "key", where: str = "") -> None:
    for word in words:
        if word not in known:
            remedy = " or ".join(get_close_matches(word.lower(), known) or known)
            raise refusal(f"has an unknown {what} {word[:80]!r}{where}; use {remedy}")


def refusal(cause: str) -> UserError:
    return UserError(f"{CONFIG_FILE} {redact(cause)}")
