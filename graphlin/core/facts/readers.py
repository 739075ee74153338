"""Configuration files are read into plain data, each kind by its own reader."""

import re
from collections.abc import Callable
from typing import Any

from attrs import frozen


class Malformed(Exception):
    """The file cannot be read as what its name says. The message names the cause and quotes none of its text."""

    def __init__(self, cause: str, line: int | None = 1) -> None:
        super().__init__(cause)
        self.line = line
        """Where the damage is. None for a file that is whole, but in a form that is not read."""


@frozen
class Reading:
    data: Any
    """Only what linking needs, as lists, dictionaries, strings and numbers: it is cached."""
    provides: tuple[tuple[str, str], ...] = ()


@frozen
class Reader:
    name: str
    pattern: re.Pattern[str]
    """Searched for in the path."""
    read: Callable[[str, str], Reading | None]
    """Takes the path and the redacted text. Gives None for a file that turns out not to be of its kind."""
    takes_code: bool = False
    """Whether the pattern is tried on the files of parsed languages too, which are most of a scan's."""
