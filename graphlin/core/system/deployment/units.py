"""The form in which the compose and Kubernetes readers describe one container."""

import re
from posixpath import dirname

from msgspec import Struct

from graphlin.core.facts.readers import within

MAX_COMMAND_WORDS = 40
_COMMAND_WORD = re.compile(r"[\w./:@${}-]+")

Environment = dict[str, tuple[str, int]]
"""The value and the line of each variable, by its name."""


class Unit(Struct, frozen=True):
    """One compose service or Kubernetes workload, as one file describes it. Paths are from the project's root."""

    name: str
    lines: tuple[int, int]
    image: str = ""
    context: str | None = None
    """The folder from which its image is built."""
    dockerfile: str | None = None
    mounts: list[str] = []
    """The project's files and folders that are mounted into it."""
    command: str = ""
    environment: Environment = {}
    needs: dict[str, int] = {}
    """The hosts that are started before it, each with the line that says so."""
    hosts: list[str] = []
    ports: list[int] = []
    extends: tuple[str, str] | None = None
    """The file and the service from which it takes what it does not say itself."""
    optional: bool = False
    has_hidden_settings: bool = False


def operands(command: str) -> str:
    """The programs, files and variables that a command names, without its options and the shell's punctuation."""
    words = _COMMAND_WORD.findall(command.replace("=", " "))[:MAX_COMMAND_WORDS]
    return " ".join(word for word in words if not word.startswith("-"))


def beside(path: str, relative: str) -> str:
    """Turn a path that is written in the file at `path` into one from the project's root."""
    return within(dirname(path), relative)
