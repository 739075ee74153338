"""Keeps secrets in a deployment's settings and commands from being stored.

Masking misses a password that looks like a plain word, so here a name like `DB_PASSWORD` alone rules a value out.
"""

import re

from graphlin.core.privacy.literals import storable_literal

_MAX_COMMAND_WORDS = 40
_COMMAND_WORD = re.compile(r"[\w./:@${}-]+")
_SECRET_OPTION = re.compile(r"-[pa]$|-.*(pass|secret|token|key|auth)")
_SECRET_SETTING = re.compile(r"(pass(word|wd|phrase)?|pwd?|secret|token|credential|salt|(?<!routing)key)s?\d*$")
_SECRET_PROXY_VARIABLE = re.compile("pass|secret|token|key")
_EMBEDDED_DATABASE = re.compile(r"jdbc:(h2|hsqldb|sqlite):(?!tcp|hsql)")


def is_secret_setting(name: str) -> bool:
    """Whether a setting's name, such as `DB_PASSWORD` or `app.keys[0]`, says that its value must not be stored."""
    return _SECRET_SETTING.search("".join(filter(str.isalnum, name)).lower()) is not None


def is_secret_proxy_variable(name: str) -> bool:
    """Whether a variable's name in a proxy's configuration says that its value must not be stored."""
    return _SECRET_PROXY_VARIABLE.search(name) is not None


def storable_value(value: str) -> str | None:
    """The part of a setting's value that may be stored. Of an embedded database's address, that is only the engine."""
    embedded = _EMBEDDED_DATABASE.match(value)
    return embedded[0] if embedded else storable_literal(value)


def storable_command(command: str) -> str:
    """The programs, files and variables that a command names, without its options or the values of secret ones."""
    words = _COMMAND_WORD.findall(command.replace("=", " "))[:_MAX_COMMAND_WORDS]
    operands = (
        word
        for previous, word in zip(("", *words), words, strict=False)
        if not word.startswith("-") and not _SECRET_OPTION.match(previous)
    )
    return " ".join(filter(None, map(storable_literal, operands)))
