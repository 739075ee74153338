"""Holds what the rule packs say of calls and commands that take a secret, in the form in which files are searched."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from graphlin._native import Words


def word_set(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


PHRASES = (b"identified ", b"basic ", b":%s@", b":{}@", b"{noop}", b'".tochararray(')
"""Beside these, a password stands with no name."""
_USERS = ("§admin", "§root", "§sa", "§postgres", "§guest", "§neo4j", ".com", ".io", ".org")
USER_ARGUMENTS = {f"{user}§, ".replace("§", quote).encode() for quote in "\"'" for user in _USERS}
"""The ends of arguments that may be a user's name or mail address."""
KINDS_OF_KEY = word_set(
    "api access private signing sign signature encryption encrypt decryption validation cipher crypto master auth app"
    " admin jwt hmac aes shared cookie session webhook security license licence"
)
"""The words that make `key` the name of a secret."""
CLUES = {
    *word_set("pass pw secret token cred auth jwt salt pepper psk pin_code _pin kennwort senha contrase erlang_cookie"),
    *(kind + link + b"key" for kind in KINDS_OF_KEY for link in (b"", b"_", b"__", b"-", b".", b":")),
    *(
        name + link
        for name in (b"users", b"accounts", b"login", b"logins", b"pin")
        for link in (b"=", b" =", b" :=", b":")
    ),
    *(b'pin"', b"pin !", b'users"', b"users]"),
    *PHRASES,
    *USER_ARGUMENTS,
}
"""Every telling name holds one of these."""
WEAK_PASSWORDS = word_set(
    "changeme changeit changethis change-me change_me hunter2 letmein qwerty trustno1 iloveyou swordfish opensesame"
    " supersecret super-secret super_secret topsecret top-secret mysecret mypassword verysecret correct-horse"
    " correcthorse passw0rd p@ssw p4ssw pa55w pa$$w s3cr3t s3cret secr3t sekret sekrit"
)


class SecretCall(NamedTuple):
    """Calls that take a secret. With no positions, it is taken to be the string that follows a user's name."""

    calls: tuple[str, ...]
    positions: tuple[int, ...] = ()
    keywords: tuple[str, ...] = ()
    after_host: bool = False
    languages: tuple[str, ...] = ()
    """Those that it applies to. With none, it applies to all."""


class SecretCommand(NamedTuple):
    """Commands that take a secret after an option, at a position, or on their standard input."""

    commands: tuple[str, ...]
    options: tuple[str, ...] = ()
    positions: tuple[int, ...] = ()
    stdin: bool = False


class SecretRules:
    """The calls and commands that take a secret, and a quick search for every word that may lead to one."""

    def __init__(self, calls: Iterable[SecretCall] = (), commands: Iterable[SecretCommand] = ()) -> None:
        self._calls, self._commands = tuple(calls), tuple(commands)
        self.for_call = lru_cache(4096)(self._for_call)

    def __reduce__(self) -> tuple[type["SecretRules"], tuple[object, ...]]:
        return SecretRules, (self._calls, self._commands)

    def clues(self, lowered: bytes) -> list[tuple[int, bytes]]:
        """Find the words that may be part of a telling name, a call or a command, each with its offset."""
        words, search = self._search
        return [(start, words[which]) for which, start in search.find(lowered)]

    @cached_property
    def commands(self) -> dict[bytes, list[SecretCommand]]:
        """The rules for each command, by its name in lower case."""
        found: dict[bytes, list[SecretCommand]] = {}
        for rule in self._commands:
            for name in filter(None, rule.commands):
                found.setdefault(name.lower().encode(), []).append(rule)
        return found

    @cached_property
    def _search(self) -> tuple[list[bytes], Words]:
        in_calls = {word for rule in self._calls for name in rule.calls for word in _fixed_words(name.lower())}
        # Of two words that start at one place the first is found, and a command has to be found whole.
        words = sorted({*CLUES, *WEAK_PASSWORDS, *in_calls, *self.commands}, key=lambda word: (-len(word), word))
        return words, Words(words)

    @cached_property
    def _endings(self) -> dict[str, list[tuple[list[str], SecretCall]]]:
        """The patterns of calls, split at their stars, by their last letter."""
        found: dict[str, list[tuple[list[str], SecretCall]]] = {}
        for rule in self._calls:
            for pattern in (name.lower().replace("_", "") for name in rule.calls):
                found.setdefault(pattern[-1:], []).append((pattern.split("."), rule))
        return found

    def _for_call(self, callee: bytes, language: str | None) -> list[SecretCall]:
        """The rules with the longest pattern that fits the end of a callee, whatever its case and underscores."""
        written = callee.decode().lower().replace("_", "").replace("::", ".")
        found = [
            (len("".join(parts).replace("*", "")) + len(parts), rule)
            for name in {written, written.removesuffix(".new")}
            for parts, rule in (*self._endings.get(name[-1:], ()), *self._endings.get("*", ()))
            if not rule.languages or language in rule.languages
            if len(last := name.split(".")[-len(parts) :]) == len(parts) and all(map(_fits, last, parts))
        ]
        return [rule for length, rule in found if length == max(length for length, _ in found)]


def _fixed_words(pattern: str) -> set[bytes]:
    """Give words of which every call that fits a pattern holds one."""
    *receivers, name = pattern.split(".")
    word = name.strip("*") + ("" if name.endswith("*") else "(")
    words = {word if name.strip("*") else max(re.split(r"[*.]", pattern), key=len)}
    if receivers and (receiver := receivers[-1].lstrip("*")) and "*" not in receiver + name[:1]:
        words = {receiver + link + word for link in (".", "::", "().")}
        words.add(f"{receiver}::{name}::new(")
    return {each.encode() for word in words for each in (word, word.replace("_", ""))}


def _fits(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern that may start or end with a star."""
    fixed = pattern.strip("*")
    if pattern.startswith("*"):
        return fixed in name if pattern.endswith("*") else name.endswith(fixed)
    return name.startswith(fixed) if pattern.endswith("*") else name == fixed


NO_RULES = SecretRules()
