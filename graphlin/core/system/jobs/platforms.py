"""Reads the schedules that a hosting platform runs, from `vercel.json` and from Cloudflare's `wrangler` file."""

import re
from typing import NamedTuple

from msgspec import Struct, field

from graphlin.core.facts.formats import parse_json, parse_toml, typed
from graphlin.core.facts.readers import Reader, ReaderResult

_SCHEDULED_EXPORT = "scheduled"


class PlatformSchedule(NamedTuple):
    """A schedule on which a platform requests a path, or calls one of a program's exported handlers."""

    target: str
    schedule: str
    line: int


class _VercelCron(Struct):
    path: str = ""
    schedule: str = ""


class _WranglerTriggers(Struct):
    crons: list[str] = []


class _PlatformFile(Struct):
    crons: list[_VercelCron] = []
    triggers: _WranglerTriggers = field(default_factory=_WranglerTriggers)


def _read(path: str, text: str) -> ReaderResult[list[PlatformSchedule]] | None:
    if "crons" not in text:
        return None
    found = typed(parse_toml(text) if path.endswith(".toml") else parse_json(text), _PlatformFile)
    listed = [
        (each.path.partition("?")[0], each.schedule, each.path) for each in found.crons if each.path.startswith("/")
    ]
    listed += [(_SCHEDULED_EXPORT, each, each) for each in found.triggers.crons]
    return ReaderResult(
        [
            PlatformSchedule(target, schedule, text.count("\n", 0, max(text.find(f'{cited}"'), 0)) + 1)
            for target, schedule, cited in listed
        ]
    )


_FILES = re.compile(r"(^|/)(vercel\.json|wrangler\.(toml|jsonc?))$")
PLATFORM_SCHEDULES = Reader("platform schedules", _FILES, _read, shape=list[PlatformSchedule])
