"""Reads the lines of a crontab file. Of a command it keeps only what names it, since the rest may hold secrets."""

import re
from typing import NamedTuple

from graphlin.core.facts.readers import Reader, ReaderResult

_ENTRY = re.compile(r"\s*(@[a-z]+|[\d*/,-]+(?:\s+[\w*/,-]+){4})\s+(\S.*)")
_REQUESTED_PATH = re.compile(r"(?>.*?\b(?:curl|wget)\b).*?https?://[^/\s]+((?:/[A-Za-z_.-]+)+)(?![\w/.-])")
_SCRIPT = re.compile(r"[\w./-]+\.(py|[cm]?[jt]s|sh|rb|php)")
_WORD = re.compile(r"[A-Za-z][A-Za-z_:.-]*3?")
_SUBCOMMAND_FOLLOWS = re.compile(
    r"(manage|cli)\.\w+|django-admin|flask|artisan|console|rails|rake|make|php|exec|run|npm|pnpm|yarn|bun|bundle|-m"
    r"|python[\d.]*|\w*(ctl|cli)"
)
"""After any other word may come a password, as in `backup.sh marigold`."""
_NOT_THE_WORK = re.compile(r"\s*(\w+\s+)?(cd|source|\.|export|test|\[|sleep)\s")


class CrontabEntry(NamedTuple):
    name: str
    """The path that it requests, or its program and subcommand."""
    script: str
    """The path of the script that it runs, as it is written, if any."""
    schedule: str
    line: int


def _read(path: str, text: str) -> ReaderResult[list[CrontabEntry]] | None:
    found = []
    for line, entry in enumerate(map(_ENTRY.fullmatch, text.splitlines()), 1):
        if entry and (named := _named(entry[2])):
            found.append(CrontabEntry(*named, " ".join(entry[1].split()), line))
    return ReaderResult(found) if found else None


def _named(command: str) -> tuple[str, str] | None:
    """A command's name and script. A user's name may come before it."""
    steps = (each for each in re.split(r"&&|;", command) if not _NOT_THE_WORK.match(each))
    step = next(steps, "")
    if requested := _REQUESTED_PATH.match(step):
        return requested[1], ""
    words = re.split(r"[>|]", step)[0].split()
    scripts = [at for at, each in enumerate(words) if _SCRIPT.fullmatch(each)]
    has_user = words[1:] and "/" not in words[0] and (words[0] in ("root", "www-data") or words[1].startswith("/"))
    start = scripts[0] if scripts else int(bool(has_user))
    program, *rest = words[start:] or [""]
    name = program.rpartition("/")[2]
    if not re.fullmatch(r"[\w.-]+", name):
        return None
    named = [name]
    for word in rest[:2]:
        if not (_SUBCOMMAND_FOLLOWS.fullmatch(named[-1]) and (_WORD.fullmatch(word) or word == "-m")):
            break
        named.append(word)
    return " ".join(named), program if scripts else ""


_FILES = re.compile(r"(^|/)(crontab(\.txt)?|[\w-]+[.-](cron|crontab)|(cron\.d|crontabs)/[\w-]+)$")
CRONTAB = Reader("crontab", _FILES, _read, shape=list[CrontabEntry])
