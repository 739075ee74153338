"""One description of a deployed part, in the form that readers cache."""

import posixpath
import re
from typing import TypedDict

from graphlin.core.privacy import storable_literal

MAX_WORDS = 40
_WORD = re.compile(r"[\w./:@${}-]+")


class Unit(TypedDict):
    name: str
    lines: tuple[int, int]
    image: str
    context: str | None
    """The folder that is built, relative to the project."""
    dockerfile: str | None
    mounts: list[str]
    """The project's files and folders that are mounted into it."""
    command: str
    environment: dict[str, tuple[str, int]]
    """Each value with its line."""
    needs: dict[str, int]
    hosts: list[str]
    ports: list[int]
    extends: tuple[str, str] | None
    """The file and the service from which it takes what it does not say itself."""
    optional: bool
    has_hidden_settings: bool


def beside(path: str, relative: str) -> str:
    """A path written in the file at `path`, from the project's root."""
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
    return "" if joined == "." else joined


def bare_unit(name: str, lines: tuple[int, int]) -> Unit:
    return Unit(
        name=name,
        lines=lines,
        image="",
        context=None,
        dockerfile=None,
        mounts=[],
        command="",
        environment={},
        needs={},
        hosts=[],
        ports=[],
        extends=None,
        optional=False,
        has_hidden_settings=False,
    )


def storable_command(command: str) -> str:
    """The programs, files and variables that a command names. Options and their values may be secret."""
    words, skips = [], False
    for word in _WORD.findall(command.replace("=", " "))[:MAX_WORDS]:
        if not skips and not word.startswith("-"):
            words.append(storable_literal(word) or "")
        skips = word.startswith("-") and (word in ("-p", "-a") or bool(re.search("pass|secret|token|key|auth", word)))
    return " ".join(filter(None, words))
