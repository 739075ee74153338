"""Recognises the shell commands that only read or search, since some hosts have no other tool for either."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from graphlin.model.activity import Category

_LONGEST_COMMAND = 4096
_SEPARATORS = frozenset({"&&", "||", ";", "|"})
_DISCARDED_ERRORS = re.compile(r"\s2>(?:&1|\s?/dev/null)")
_EXPANDS_OR_RUNS = re.compile(r"`|\$[({\w]|\n")
_GLOB = re.compile(r"[*?{]")

_READERS = frozenset({"cat", "nl", "head", "tail", "bat", "wc", "sed"})
_SEARCHERS = frozenset({"rg", "grep", "egrep", "fgrep", "ag", "find", "fd"})
_FILTERS = frozenset({"echo", "cut", "tr", "true"})
_ACTS = re.compile(r"-(?:exec|ok|delete|fprint|fls|-exec|-pre|[xX]$).*")
_PRINTS_LINES = re.compile(r"(?:[0-9$]+(?:,[0-9$+]+)?p;?)+")
_COUNT = re.compile(r"[+-]?[0-9]+")
_SWITCHES = re.compile(r"-[nirRlwvFHISch]+|--(?:files|hidden|line-number|no-heading)")


def classify_command(command: str) -> tuple[Category, tuple[str, ...]]:
    """Say whether a shell command only reads, only searches or may do anything, and list the paths that it reads."""
    categories: set[Category] = set()
    paths: list[str] = []
    directory = ""
    for program, *arguments in _simple_commands(command):
        if program == "cd" and len(arguments) == 1:
            directory = posixpath.join(directory, arguments[0])
            continue
        if program in _FILTERS:
            continue
        named = _read(program, arguments) if program in _READERS else _searched(program, arguments)
        if named is None:
            return Category.SHELL, ()
        categories.add(Category.READ if program in _READERS else Category.SEARCH)
        paths += (posixpath.join(directory, path) for path in named if not _GLOB.search(path))
    if Category.SEARCH in categories:
        return Category.SEARCH, tuple(paths)
    return (Category.READ if paths else Category.SHELL), tuple(paths)


def _simple_commands(command: str) -> Iterator[list[str]]:
    """Split a command line into the words of each command. One that redirects, expands or is malformed gives none."""
    if len(command) > _LONGEST_COMMAND or _EXPANDS_OR_RUNS.search(command.strip()):
        return
    lexer = shlex.shlex(_DISCARDED_ERRORS.sub("", command), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        words = list(lexer)
    except ValueError:
        return
    if any(word and not word.strip("();<>|&") and word not in _SEPARATORS for word in words):
        return
    current: list[str] = []
    for word in [*words, ";"]:
        if word not in _SEPARATORS:
            current.append(word)
        elif current:
            yield current
            current = []


def _read(program: str, arguments: list[str]) -> list[str] | None:
    if program == "sed":
        only_prints = len(arguments) >= 2 and arguments[0] == "-n" and _PRINTS_LINES.fullmatch(arguments[1])
        return arguments[2:] if only_prints and not any(word.startswith("-") for word in arguments[2:]) else None
    return [word for word in arguments if not word.startswith("-") and not _COUNT.fullmatch(word)]


def _searched(program: str, arguments: list[str]) -> list[str] | None:
    if program not in _SEARCHERS or any(_ACTS.fullmatch(word) for word in arguments):
        return None
    if program == "find":
        return [word for word in arguments[:1] if not word.startswith("-")]
    operands = [word for word in arguments if not _SWITCHES.fullmatch(word)]
    if any(word.startswith("-") for word in operands):
        return []  # An unknown option may take a value, and then the pattern could pass for a path.
    return operands if "--files" in arguments else operands[1:]
