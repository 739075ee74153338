"""Reads Dockerfiles and Procfiles, to learn which code a service holds and which command starts it."""

import re
import shlex
from collections.abc import Iterator

from msgspec import Struct

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.deployment.documents import setting_value
from graphlin.core.system.deployment.units import Environment, operands
from graphlin.core.system.technologies import image_name

MAX_INSTRUCTION = 10_000
_BUILD = re.compile(r"\b(go build|go install|cargo build|dotnet publish)\b([^&;|]*)")


class Dockerfile(Struct):
    image: str = ""
    """The image on which the last stage is based."""
    line: int = 0
    """The line at which that stage starts."""
    environment: Environment = {}
    copied: list[str] = []
    ports: list[int] = []
    built: str = ""
    """The packages or projects that its last build command names."""
    command: str = ""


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


def _read_dockerfile(path: str, text: str) -> ReaderResult[Dockerfile] | None:
    found = Dockerfile()
    commands = {"ENTRYPOINT": "", "CMD": ""}
    stages: dict[str, str] = {}
    for verb, rest, line in _instructions(text):
        words = [word for word in re.findall(r"[^\s\[\],\"']+", rest) if not word.startswith("--")]
        if verb == "FROM" and words:
            found.image = stages[words[-1]] = stages.get(words[0]) or image_name(words[0])
            found.line = line
        elif verb == "ENV":
            found.environment |= {name: (setting_value(value), line) for name, value in _assignments(rest)}
        elif verb in commands:
            commands[verb] = rest
        elif verb in ("COPY", "ADD") and "--from" not in rest:
            found.copied += words[:-1]
        elif verb == "EXPOSE":
            found.ports += [int(port) for port in re.findall(r"\b\d{2,5}\b", rest)]
        elif verb == "RUN" and (build := _BUILD.search(rest)):
            found.built = operands(re.sub(r"-o[ =]\S+", "", build[2]))
    found.command = operands(" ".join(commands.values()))
    return ReaderResult(found) if found.line else None


def _assignments(rest: str) -> list[tuple[str, str]]:
    try:
        words = shlex.split(rest)
    except ValueError:
        return []
    if words and "=" not in words[0]:
        return [(words[0], " ".join(words[1:]))]
    return [word.partition("=")[::2] for word in words]


def _read_procfile(path: str, text: str) -> ReaderResult[list[tuple[str, str, int]]]:
    """Read the name, the command and the line of each process."""
    found = [(re.match(r"([\w-]+):(.*)", line), number) for number, line in enumerate(text.split("\n"), 1)]
    return ReaderResult([(each[1], operands(each[2]), line) for each, line in found if each and each[1] != "release"])


_FILES = re.compile(r"(^|/)((Docker|Container)file([.-][\w.-]+)?|[\w.-]+\.[Dd]ockerfile)(?<!ignore)$")
DOCKERFILE = Reader("dockerfile", _FILES, _read_dockerfile, takes_code=True, shape=Dockerfile)
PROCFILE = Reader("procfile", re.compile(r"(^|/)Procfile$"), _read_procfile, shape=list[tuple[str, str, int]])
