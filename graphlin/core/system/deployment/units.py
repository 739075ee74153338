"""The form in which compose files and Kubernetes manifests describe one container."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from posixpath import dirname

from attrs import field, frozen
from msgspec import Struct

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.readers import within
from graphlin.core.link.nodes import cite
from graphlin.core.system.parts import Setting
from graphlin.model.graph import Basis, Evidence

_COMMAND_WORD = re.compile(r"[\w./:@${}-]+")

Environment = dict[str, tuple[str, int]]
"""The value and the line of each variable, by its name."""


class ImageBuild(Struct, frozen=True):
    """How an image is built. Paths are from the project's root."""

    context: str
    dockerfile: str | None = None
    target: str = ""
    """The stage to build, if it is not the last."""


class Use(IntEnum):
    """Whether a container is a part of the system in production."""

    PRODUCTION = 0
    IF_USED = 1
    """Only files for development describe it, so it counts if the product's code uses it."""
    DEVELOPMENT = 2


@frozen
class Unit:
    """One compose service or Kubernetes workload, with all that its files say merged. Paths are from the root."""

    name: str
    file: FileFacts
    """The first file that describes it."""
    evidence: tuple[Evidence, ...]
    is_compose: bool = False
    image: str = ""
    build: ImageBuild | None = None
    build_arguments: Mapping[str, Setting] = field(factory=dict)
    mounts: Mapping[str, str] = field(factory=dict)
    """The project's file or folder that is mounted at each path."""
    has_unknown_mounts: bool = False
    """Whether a variable, such as `$PWD`, says what is mounted."""
    start: Mapping[str, Setting] = field(factory=dict)
    """Those of its image's `ENTRYPOINT`, `CMD` and `WORKDIR` that it replaces."""
    settings: Sequence[Setting] = ()
    needs: Mapping[str, Evidence] = field(factory=dict)
    """The hosts that are started before it, each with the line that says so."""
    labels: Sequence[Setting] = ()
    """Its labels and variables, by which a proxy may find it."""
    targets: Mapping[str, Evidence] = field(factory=dict)
    """The hosts to which it forwards requests, if it is the cluster's ingress."""
    hosts: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()
    """The ports that it publishes, with 0 for one that is chosen when it starts."""
    namespaces: frozenset[str] = frozenset({""})
    """Its Kubernetes namespaces. The empty string is one that no file states."""
    workload: str = ""
    """Its full name in Kubernetes, such as `orders-deployment`, unless a Service has the shorter `name`."""
    project: str = ""
    """The path of the first of the files that are loaded together with its own."""
    optional: bool = False
    """Whether it may not run, for either of the next two reasons."""
    is_variant: bool = False
    """Whether its file is loaded only on request."""
    is_opt_in: bool = False
    """Whether it needs a profile or has no replicas."""
    profiles: tuple[str, ...] = ()
    runs_once: bool = False
    """Whether it is a Job, or another service waits for it to end."""
    use: Use = Use.PRODUCTION
    runs_code: bool = True
    """False where the project's code counts for other parts, even if its image holds some."""
    has_hidden_settings: bool = False

    @property
    def command(self) -> str:
        return operands(" ".join(self.start[verb].value for verb in ("ENTRYPOINT", "CMD") if verb in self.start))


def setting_in(file: FileFacts, name: str, value: str, line: int) -> Setting:
    return Setting(name, value, cite(file, line, line, Basis.CONFIGURED))


def settings_in(file: FileFacts, environment: Environment) -> dict[str, Setting]:
    return {name: setting_in(file, name, value, line) for name, (value, line) in environment.items()}


def operands(command: str) -> str:
    """The programs, files and variables that a command names, without its options and the shell's punctuation."""
    return " ".join(word for word in _COMMAND_WORD.findall(command.replace("=", " ")) if not word.startswith("-"))


def beside(path: str, relative: str) -> str:
    """Turn a path that is written in the file at `path` into one from the project's root."""
    return within(dirname(path), relative)
