"""Reads Dockerfiles and Procfiles."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from graphlin.core.facts.readers import Reader, Reading
from graphlin.core.privacy import storable_literal
from graphlin.core.system.deployment.documents import storable_setting
from graphlin.core.system.deployment.units import storable_command
from graphlin.core.system.technologies import image_name

MAX_INSTRUCTION = 10_000
_BUILD = re.compile(r"\b(go build|go install|cargo build|dotnet publish)\b([^&;|]*)")


def _instructions(text: str) -> Iterator[tuple[str, str, int]]:
    pending, start = "", 1
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if line and not line.startswith("#"):
            pending, start = (pending + line.removesuffix("\\"))[:MAX_INSTRUCTION] + " ", start if pending else number
            if not line.endswith("\\"):
                verb, _, rest = pending.partition(" ")
                yield verb.upper(), rest.strip(), start
                pending = ""


def _read_dockerfile(path: str, text: str) -> Reading[Any] | None:
    data: dict[str, Any] = {"image": "", "line": 0, "environment": {}, "copied": [], "ports": [], "built": ""}
    commands = {"ENTRYPOINT": "", "CMD": ""}
    stages: dict[str, str] = {}
    for verb, rest, line in _instructions(text):
        words = [word for word in re.findall(r"[^\s\[\],\"']+", rest) if not word.startswith("--")]
        if verb == "FROM" and words:
            data["image"] = stages[words[-1]] = stages.get(words[0]) or storable_literal(image_name(words[0])) or ""
            data["line"] = line
        elif verb == "ENV":
            data["environment"] |= {name: (storable_setting(value, name), line) for name, value in _assignments(rest)}
        elif verb in commands:
            commands[verb] = rest
        elif verb in ("COPY", "ADD") and "--from" not in rest:
            data["copied"] += filter(None, map(storable_literal, words[:-1]))
        elif verb == "EXPOSE":
            data["ports"] += [int(port) for port in re.findall(r"\b\d{2,5}\b", rest)]
        elif verb == "RUN" and (build := _BUILD.search(rest)):
            data["built"] = storable_command(re.sub(r"-o[ =]\S+", "", build[2]))
    return Reading(data | {"command": storable_command(" ".join(commands.values()))}) if data["line"] else None


def _assignments(rest: str) -> list[tuple[str, str]]:
    try:
        words = shlex.split(rest)
    except ValueError:
        return []
    if words and "=" not in words[0]:
        return [(words[0], " ".join(words[1:]))]
    return [word.partition("=")[::2] for word in words]


def _read_procfile(path: str, text: str) -> Reading[Any]:
    found = [(re.match(r"([\w-]+):(.*)", line), number) for number, line in enumerate(text.split("\n"), 1)]
    return Reading(
        [(each[1], storable_command(each[2]), line) for each, line in found if each and each[1] != "release"]
    )


DOCKERFILE = Reader(
    "dockerfile",
    re.compile(r"(^|/)((Docker|Container)file([.-][\w.-]+)?|[\w.-]+\.[Dd]ockerfile)(?<!ignore)$"),
    _read_dockerfile,
    takes_code=True,
)
PROCFILE = Reader("procfile", re.compile(r"(^|/)Procfile$"), _read_procfile)
