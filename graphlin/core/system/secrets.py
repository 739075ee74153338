"""The rules by which a pack says that a call or a command takes a secret. `core.privacy` applies them."""

import re
from collections.abc import Sequence

from attrs import astuple

from graphlin.core.privacy.structure.rules import SecretCall, SecretCommand, SecretRules
from graphlin.core.system.packs.rules import Pack, Rule

_PATTERN = re.compile(r"(?=.*[A-Za-z])(?:\*?\w*\*?\.)*(?:\*|\*?_*[A-Za-z0-9]\w*\*?)", re.ASCII)


class SecretCallRule(Rule):
    """Calls that sign, hash, bind or authenticate, by the end of the callee as it is written."""

    calls: tuple[str, ...]
    positions: tuple[int, ...] = ()
    """The arguments that are secret. With none, it is the string that follows a user's name."""
    keywords: tuple[str, ...] = ()
    """Each is tried as a keyword, and as a field of any record passed."""
    after_host: bool = False
    """Whether the call takes a host first, and so has a password only if a user's name follows that."""

    def __attrs_post_init__(self) -> None:
        if not all(map(_PATTERN.fullmatch, self.calls)):
            raise ValueError('each of its `calls` must be a dotted name, such as "jwt.sign", "*_login" or "vault.*"')


class SecretCommandRule(Rule):
    """Commands or subcommands that take a secret."""

    commands: tuple[str, ...]
    options: tuple[str, ...] = ()
    """Those whose value is secret. A star at the end stands for a value that is attached, as in `-p*`."""
    positions: tuple[int, ...] = ()
    """The words that are secret, among those after the command that are not options."""
    stdin: bool = False
    """Whether a word that is piped into the command is secret."""


def has_secret_rules(pack: Pack) -> bool:
    return any(isinstance(rule, SecretCallRule | SecretCommandRule) for rule in pack.rules)


def secret_rules_of(packs: Sequence[Pack]) -> SecretRules:
    rules = [(astuple(rule, recurse=False), type(rule), pack) for pack in packs for rule in pack.rules]
    return SecretRules(
        (SecretCall._make((*keys, pack.languages)) for keys, kind, pack in rules if kind is SecretCallRule),
        (SecretCommand._make(keys) for keys, kind, _ in rules if kind is SecretCommandRule),
    )
