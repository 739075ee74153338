"""Finds the secret among the arguments of a call that signs, hashes, binds or authenticates."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from graphlin.core.privacy.structure import syntax as kinds
from graphlin.core.privacy.structure.code import (
    COMPARES,
    CONVERTS,
    LIKELY,
    LOGIN,
    LOOKS_UP,
    NONE,
    SETS,
    SURE,
    CodeSecrets,
    verbs_of,
)
from graphlin.core.privacy.structure.judging import (
    Certainty,
    is_address,
    is_user,
)
from graphlin.core.privacy.structure.rules import SecretCall, word_set
from graphlin.core.privacy.structure.syntax import ListItem, unwrapped

_TAKES_IT_FIRST = word_set("hash hashed make encode encrypt compare verify check validate")
_NOTHING = (b'""', b"''", b"None", b"null", b"nil")
_QUOTED = re.compile(rb"""["']([\w.@-]++)["']\)?(?:\.\w++\(\))?$""")
_USER_VARIABLE = re.compile(rb"(?i)user|mail|name|login|account|sender|dn\b|id\b")


def ruled_call(code: CodeSecrets, arguments: Node, rule: SecretCall) -> None:
    """Hide the secret among the arguments of a call that a rule, or the callee's own name, says takes one."""
    items = code.syntax.items(arguments)
    plain = [item for item in items if not item.key]
    chosen = [plain[at] for at in rule.positions if at < len(plain)]
    if not rule.positions:
        chosen = _after_host(code, plain) if rule.after_host else _after_user(code, plain)
        code.value([node for item in plain for node in item.value], NONE if rule.after_host else LOGIN)
    records = (node for item in plain for node in map(unwrapped, item.value) if node.type in kinds.RECORDS)
    fields = [*items, *(item for record in records for item in code.syntax.items(record))] if rule.keywords else []
    for item in (*chosen, *(field for field in fields if field.key.decode() in rule.keywords)):
        code.value(item.value, SURE)


def telling_call(code: CodeSecrets, arguments: Node, name: bytes, certainty: Certainty) -> None:
    """Handle a call with a name such as `setPassword`, `hash_password` or `getSecret`."""
    plain, verbs = [item for item in code.syntax.items(arguments) if not item.key], verbs_of(name)
    if verbs & LOOKS_UP and not verbs & CONVERTS:
        code.value([node for item in plain[1:] for node in item.value], min(certainty, LOGIN))
    else:
        certainty = SURE if b"password" in verbs and verbs & {b"username", b"user", b"email"} else certainty
        is_first = len(plain) == 1 or verbs & _TAKES_IT_FIRST or b"key" in verbs
        code.value([node for item in plain[0 if is_first else 1 :] for node in item.value], certainty)
        code.value([node for item in plain[:1] for node in item.value], LIKELY)


def _after_user(code: CodeSecrets, items: Sequence[ListItem]) -> list[ListItem]:
    """The arguments that may be the password of a login: the string after a user's name, and the last string."""
    found = []
    items = [item for at, item in enumerate(items) if not at or code.source[item.start : item.end] not in _NOTHING]
    for before, item in pairwise(items):
        quoted = _QUOTED.search(code.source, before.start, before.end)
        user, text = quoted and quoted[1], code.syntax.literal(item)
        if text and b"@" in text and is_user(text):
            continue
        is_known = _is_user(code, before)
        if (is_known or (user and not is_address(user))) and (
            is_known or not (text and is_user(text) and item != items[-1])
        ):
            found.append(item)
            if is_known:
                break
    return found


def after_known_user(code: CodeSecrets, user: Node) -> None:
    """Hide the string that follows a well-known user's name, or a mail address, as an argument of any call."""
    parent = user.parent.parent if user.parent and user.parent.type == "argument" else user.parent
    if parent is None or parent.type not in kinds.ARGUMENTS or parent.named_child_count > 8:
        return
    if not verbs_of(code.syntax.callee(parent.start_byte)) & (COMPARES | LOOKS_UP - {b"open"} | SETS):
        for before, item in pairwise(code.syntax.items(parent)):
            text = code.syntax.literal(item) if before.start == user.start_byte and _is_user(code, before) else None
            if text and re.fullmatch(rb"[a-z][a-z-]{5,}", text) and not is_user(text):
                code.value(item.value, SURE)


def _after_host(code: CodeSecrets, items: Sequence[ListItem]) -> list[ListItem]:
    """The password among a host, perhaps a port, a user's name and a password."""
    rest = [item for item in items[1:] if not re.search(rb"(?i)^\d|port$", code.source[item.start : item.end])]
    user = code.syntax.literal(rest[0]) if rest else None
    return rest[1:2] if (user and user.isalnum()) or (rest and _is_user(code, rest[0])) else []


def _is_user(code: CodeSecrets, item: ListItem) -> bool:
    if (text := code.syntax.literal(item)) is not None:
        return is_user(text) or text.startswith((b"cn=", b"uid="))
    return _USER_VARIABLE.search(code.source, max(item.start, item.end - 30), item.end) is not None
