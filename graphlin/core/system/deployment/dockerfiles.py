"""Reads Dockerfiles, as the instructions of each stage."""

import re
import shlex
from collections.abc import Iterator
from posixpath import dirname

from msgspec import Struct

from graphlin.core.facts.manifests import PYTHON_ROOTS
from graphlin.core.facts.readers import Malformed, Reader, ReaderResult, within
from graphlin.core.system.deployment.units import operands

_COMMANDS = ("ENTRYPOINT", "CMD")
_KEPT = ("ARG", "ENV", "WORKDIR", "COPY", "ADD", "EXPOSE", *_COMMANDS)
_OTHERS = ("RUN", "LABEL", "MAINTAINER", "USER", "VOLUME", "ONBUILD", "STOPSIGNAL", "HEALTHCHECK", "SHELL")
_BACKTICK_ESCAPES = re.compile(r"(#\s*\w+\s*=.*\n)*?#\s*escape\s*=\s*`", re.IGNORECASE)
_OTHER_SYNTAX = re.compile(r"\{\{|\{%|<%|\A#\s*syntax\s*=(?!.*docker/dockerfile)")
"""Matches a template, or a file for a builder that has instructions of its own."""
_HEREDOC = re.compile(r"""(?<!\S)\d*<<-?\s*(["']?)([A-Za-z_][\w.-]*+)\1(?!\S)""")
_WORD = re.compile(r"[^\s\[\],\"'][^\s\[\]\"']*")
_OTHER_STAGE = re.compile(r"(?:--|[=,])from=[\"']?([^\s,\"']+)")
_BINDS_CONTEXT = re.compile(r"--mount=(?!\S*(?:from=|type=(?!bind)))")
_BUILD = re.compile(
    r"\b(go build|go install|cargo build|dotnet publish|turbo prune|nx build|yarn workspaces?"
    r"|(?:turbo|pnpm|npm|bun)(?= [^&;|]*--(?:filter|workspace)))\b([^&;|]*)"
)
_PYTHON_PATH = re.compile(r"""^[^#\n]{0,200}?\bPYTHONPATH[= ]["']?([\w./:${}-]{1,500})""", re.MULTILINE)
_SOURCE_LABEL = re.compile(r"(?:image\.source|vcs-url)\W+https://[^\s\"']+/([\w.-]+)")


class Instruction(Struct, array_like=True):
    """One line of a Dockerfile, with its variables not yet filled in.

    `RUN` keeps only what a build command names, and `LABEL` only the name of the source's repository.
    """

    verb: str
    words: list[str]
    line: int
    sources: list[str] = []
    """The stages or images from which it takes files, with `.` if it mounts the build's context."""


class Stage(Struct):
    """A `FROM` line and the instructions under it."""

    base: str = ""
    name: str = ""
    line: int = 0
    instructions: list[Instruction] = []


def _instructions(text: str) -> Iterator[tuple[str, str, int]]:
    """Each instruction's verb, the rest of it with continued lines and here-documents joined, and its first line."""
    escape = "`" if _BACKTICK_ESCAPES.match(text) else "\\"
    lines = enumerate(text.split("\n"), 1)
    last_lines = {line.strip(): number for number, line in enumerate(text.split("\n"), 1)}
    pending: list[str] = []
    start = 1
    for number, line in lines:
        if (line := line.rstrip()) and not line.lstrip().startswith("#"):
            start = start if pending else number
            pending.append(line.removesuffix(escape))
            if not line.endswith(escape):
                verb, rest = [*"".join(pending).split(None, 1), ""][:2]
                pending, body = [], []
                for end in (end for _, end in _HEREDOC.findall(rest) if last_lines.get(end, 0) > number):
                    for _, inner in lines:
                        if inner.strip() == end:
                            break
                        body.append(inner)
                yield verb.upper(), ";".join([rest, *body]) if verb.upper() == "RUN" else rest, start
    if words := "".join(pending).split(None, 1):
        yield words[0].upper(), "".join(words[1:]), start


def _read_dockerfile(path: str, text: str) -> ReaderResult[list[Stage]] | None:
    """Read the stages. The first has no base, and holds the `ARG`s that precede every `FROM`."""
    stages = [Stage()]
    is_sure = path.endswith(("Dockerfile", "Containerfile")) and not _OTHER_SYNTAX.search(text)
    for verb, rest, line in _instructions(text):
        words = _WORD.findall(rest if verb in _COMMANDS else re.sub(r"^(--\S+\s+)+", "", rest))
        sources, kept = _OTHER_STAGE.findall(rest), stages[-1].instructions
        sources += ["."] * (verb == "RUN" and _BINDS_CONTEXT.search(rest) is not None)
        if verb == "FROM" and words:
            stages.append(Stage(words[0], "".join(words[2:3]).lower(), line))
        elif is_sure and (verb not in (*_KEPT, *_OTHERS) or (verb != "ARG" and len(stages) == 1)):
            raise Malformed("malformed Dockerfile: an instruction is unknown, or comes before FROM", line)
        elif verb in ("ARG", "ENV"):
            kept.append(Instruction(verb, _assignments(verb, rest), line))
        elif verb in _KEPT:
            is_shell_form = verb == "ENTRYPOINT" and not rest.startswith("[")
            kept.append(Instruction("SHELL ENTRYPOINT" if is_shell_form else verb, words, line, sources))
        elif verb == "LABEL":
            kept.append(Instruction(verb, _SOURCE_LABEL.findall(rest), line))
        elif verb == "RUN" and ((build := _BUILD.search(rest)) or sources):
            built = operands(re.sub(r"-o[ =]\S+", "", build[2])) if build else ""
            kept.append(Instruction(verb, built.split(), line, sources))
    # A folder of the image, such as `/app/src`, is taken for any folder beside the Dockerfile that ends as it does.
    places = [each.split("/") for found in _PYTHON_PATH.findall(text) for each in found.split(":")]
    roots = {within(dirname(path), "/".join(each[at:])) for each in places for at in range(len(each)) if each[at]}
    return ReaderResult(stages, tuple((PYTHON_ROOTS, each) for each in sorted(roots))) if stages[1:] else None


def _assignments(verb: str, rest: str) -> list[str]:
    """The words of `ARG` or `ENV`, each as `NAME=value` or `NAME`."""
    try:
        words = shlex.split(rest.replace("\\$", "$$"))
    except ValueError:
        return []
    return [f"{words[0]}={' '.join(words[1:])}"] if verb == "ENV" and words and "=" not in words[0] else words


_FILES = re.compile(r"(^|/)((Docker|Container)file([.-][\w.-]+)?|([\w.-]+\.)?[Dd]ockerfile)(?<!ignore)$")
DOCKERFILE = Reader("dockerfile", _FILES, _read_dockerfile, takes_code=True, shape=list[Stage])
