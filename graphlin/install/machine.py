"""Answers what a host's descriptor asks about this machine, and finds Graphlin's executables on it."""

import os
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from graphlin.core.hosts.descriptor import Machine, Skill
from graphlin.core.hosts.launch import HOOK_NAME, NAME, Launch
from graphlin.core.hosts.targets import FileFormat
from graphlin.install.documents import PARSE_ERRORS, SYNTAXES
from graphlin.install.editor import value_at
from graphlin.install.files import BOM, read_text
from graphlin.model.errors import UserError
from graphlin.worktree.git import run_git
from graphlin.worktree.project import Project

_TEMPLATES = Path(__file__).with_name("templates")


class LocalMachine(Machine):
    """The machine that this process runs on, as seen from one project."""

    def __init__(self, project: Project) -> None:
        self.root = str(project.root)

    def main_checkout(self) -> str:
        common = run_git(Path(self.root), "rev-parse", "--path-format=absolute", "--git-common-dir")
        folder = Path(os.fsdecode(common).removesuffix("\n") if common else self.root)
        return str(folder.parent) if folder.name == ".git" else self.root

    def home(self, variable: str, usual: str = "") -> str:
        return str(Path(os.environ.get(variable) or Path.home() / usual).expanduser().absolute())

    def setting(self, file: str, format: FileFormat, *keys: str) -> Any:
        with suppress(UserError, *PARSE_ERRORS):
            return value_at(SYNTAXES[format].load((read_text(Path(file)) or "").removeprefix(BOM)), keys)
        return None

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def real_path(self, path: str) -> str:
        return os.path.realpath(path)

    def template(self, name: str) -> str:
        return (_TEMPLATES / name).read_text(encoding="utf-8")

    def skills(self) -> list[Skill]:
        return [_skill(file.read_text(encoding="utf-8")) for file in sorted(_TEMPLATES.glob("skills/*.md"))]


def this_installation(project: Project) -> Launch:
    """Name this Graphlin by whole paths, since a host may share neither this shell's PATH nor its variables."""
    data_dir = str(project.data_dir) if os.environ.get("GRAPHLIN_DATA_DIR") else None
    return Launch(_executable(NAME), _executable(HOOK_NAME), data_dir)


def _executable(name: str) -> str:
    beside = [sysconfig.get_path("scripts"), str(Path(sys.argv[0]).resolve().parent)]
    if found := shutil.which(name, path=os.pathsep.join([*beside, *os.get_exec_path()])):
        return os.path.abspath(found)
    raise UserError(f"The executable {name} is missing; install graphlin-live again")


def _skill(text: str) -> Skill:
    _, header, instructions = text.split("---\n", 2)
    return Skill(**yaml.safe_load(header), instructions=instructions.strip(), text=text)
