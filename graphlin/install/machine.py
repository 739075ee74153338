"""Gives an install access to the user's machine: hosts' settings, Graphlin's executables, and what was installed."""

import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from attrs import define, field

from graphlin.core.hosts.descriptor import Machine, Skill
from graphlin.core.hosts.launch import HOOK_NAME, NAME, Launch
from graphlin.core.hosts.targets import FileFormat
from graphlin.install.documents import PARSE_ERRORS, SYNTAXES
from graphlin.install.editor import value_at
from graphlin.model.errors import UserError
from graphlin.model.wire import from_json
from graphlin.store.database import DECODE_ERRORS
from graphlin.worktree.identity import common_git_dir
from graphlin.worktree.project import Project

_TEMPLATES = Path(__file__).with_name("templates")
BOM = "\ufeff"
MAX_SETTINGS_BYTES = 64 << 20
_FORMAT = 1


class LocalMachine(Machine):
    """The machine that this process runs on, as seen from one project."""

    def __init__(self, project: Project) -> None:
        self.root = str(project.root)

    def main_checkout(self) -> str:
        common = common_git_dir(Path(self.root))
        return str(common.parent) if common and common.name == ".git" else self.root

    def home(self, variable: str, usual: str = "") -> str:
        return str(Path(os.environ.get(variable) or Path.home() / usual).expanduser().absolute())

    def setting(self, file: str, format: FileFormat, *keys: str) -> Any:
        with suppress(*PARSE_ERRORS):
            return value_at(SYNTAXES[format].load(self.text(file)), keys)
        return None

    def text(self, file: str) -> str:
        with suppress(UserError):
            return (read_text(Path(file)) or "").removeprefix(BOM)
        return ""

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def real_path(self, path: str) -> str:
        return os.path.realpath(path)

    def template(self, name: str) -> str:
        return (_TEMPLATES / name).read_text(encoding="utf-8")

    def skills(self) -> list[Skill]:
        return [_skill(file.read_text(encoding="utf-8")) for file in sorted(_TEMPLATES.glob("skills/*.md"))]


def this_installation(project: Project) -> Launch:
    """Say how a host should launch this Graphlin: by absolute paths, since it may not share this shell's PATH."""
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


@define
class InstallReceipt:
    """Records which files installs created and which empty settings they filled, so that an uninstall can undo it."""

    format: int = _FORMAT
    created: set[str] = field(factory=set)
    blanks: dict[str, dict[str, str]] = field(factory=dict)


def read_receipt(path: Path) -> InstallReceipt:
    """Load the record of what installs created. Without one an uninstall still works, but may leave an empty file."""
    try:
        return from_json(path.read_bytes(), InstallReceipt)
    except (OSError, *DECODE_ERRORS):
        return InstallReceipt()


def read_text(path: Path) -> str | None:
    """Read a settings file exactly, line ends included, or give None if there is no file."""
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > MAX_SETTINGS_BYTES):
            raise UserError(f"{path} is not a file of at most {MAX_SETTINGS_BYTES >> 20} MiB; move it away")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8; save it as UTF-8, and try again") from None
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}); mend that, and try again") from None


def write_text(path: Path, text: str) -> None:
    """Replace a file atomically, following any link and keeping its mode. A new file is private."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".graphlin-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
