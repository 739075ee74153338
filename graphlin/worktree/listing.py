"""Which files and folders belong to the project: tracked or not, but neither ignored nor excluded."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from graphlin.core.config import CONFIG_FILE, MAX_CONFIG_BYTES, Config, parse_config
from graphlin.core.declarations import Declarations
from graphlin.core.patterns import compile_patterns, is_pattern
from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.worktree.declarations import read_declarations
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.git import run_git
from graphlin.worktree.project import Project, repository_root

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".gitignore"
MAX_FILES = 500_000
_MAX_SCOPES = 64
_VIRTUALENV_MARKER = "pyvenv.cfg"
_VIRTUALENV_PARTS = ("bin", "Scripts", "include", "share")
_DEPENDENCY_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", "bower_components", ".venv", "site-packages", "__pycache__", ".tox", ".nox"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle", ".next", ".nuxt", ".terraform"}
)
_IGNORE_OPTIONS = ("--exclude-standard", *(f"--exclude={folder}/" for folder in _DEPENDENCY_FOLDERS))

_Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]
"""Each .gitignore in force, with the prefix of its folder, innermost first."""


class Listing:
    """Lists a project's files. It reads `graphlin.toml` once, so make a new one when that changes."""

    def __init__(self, project: Project, config: Config | None = None) -> None:
        self._root = project.root
        self._declarations: Declarations | None = None
        self.config = config or _read_config(project)
        self._exclude = compile_patterns(self.config.exclude) if self.config.exclude else None
        inside = (area for area in project.state_areas if area.is_relative_to(project.root))
        self._own_state = tuple(f"{area.relative_to(project.root)}/" for area in inside)

    @cached_property
    def _is_disowned(self) -> bool:
        """Whether the project lies in a folder that a larger repository ignores, so that git would list nothing."""
        is_subfolder = repository_root(self._root) not in (None, self._root)
        return is_subfolder and git_ignores(self._root.parent, self._root.name)

    def files(self, within: Collection[str] | None = None) -> set[str]:
        """All files, or those at or below the given paths. One that git lists may since have been deleted.

        A repository inside a repository is listed as one path that ends in a slash.
        """
        listed = self._ask_git(within if within and len(within) <= _MAX_SCOPES else ())
        if listed is None:
            listed = []
            for _, files in self._walk():
                listed += files
                self._check_size(listed)
        if within is not None:
            listed = [path for path in listed if lies_within(path, within)]
        self._check_size(listed)
        return {path for path in listed if not self.is_excluded(path)}

    def declarations(self, policy: Policy, files: Collection[str] | None = None) -> Declarations:
        """What the project declares of its files, as first asked. Giving all the `files` spares listing them again."""
        if self._declarations is None:
            files = self.files() if files is None else files
            self._declarations = read_declarations(FileReader(self._root), files, self.config, policy)
        return self._declarations

    def folders(self) -> set[str]:
        """The folders in which a file of the project could appear, empty ones included. The root is ""."""
        return {folder for folder, _ in self._walk()}

    def tracked_though_ignored(self) -> set[str]:
        """The files that belong to the project only because git tracks them. `folders` may not lead to these."""
        output = run_git(self._root, "ls-files", "-z", "-ci", *_IGNORE_OPTIONS) or b""
        return {path for path in os.fsdecode(output).split("\0")[:-1] if not self.is_excluded(path)}

    def may_enter(self, path: str) -> bool:
        """Whether a path is a folder to look in for project files: not excluded, nor one such as `node_modules`."""
        is_own = path.rpartition("/")[2] not in _DEPENDENCY_FOLDERS and not self.is_excluded(f"{path}/")
        return is_own and os.path.isdir(self._root / path)

    def _ask_git(self, scopes: Collection[str]) -> list[str] | None:
        if self._is_disowned:
            return None
        literals = [f":(literal){scope}" for scope in scopes]
        output = run_git(self._root, "ls-files", "-z", "-co", *_IGNORE_OPTIONS, "--", *literals)
        if output is None:
            return None
        paths = os.fsdecode(output).split("\0")[:-1]
        if os.path.lexists(self._root / ".gitmodules"):
            # Git lists a submodule like a file, and any other repository with a slash.
            paths = [f"{path}/" if os.path.lexists(f"{self._root}/{path}/.git") else path for path in paths]
        above = {folder for scope in scopes for folder in ancestors(scope)}
        virtualenvs = {folder for folder in above if os.path.lexists(self._root / folder / _VIRTUALENV_MARKER)}
        virtualenvs |= {path.rpartition("/")[0] for path in paths if path.endswith("/" + _VIRTUALENV_MARKER)}
        if not virtualenvs:
            return paths
        # An environment may have been made in a folder of the project's own, or been committed.
        tracked = os.fsdecode(run_git(self._root, "ls-files", "-z", "--", *literals) or b"").split("\0")
        own, made = set(tracked), {f"{folder}/{part}" for folder in virtualenvs for part in _VIRTUALENV_PARTS}
        return [path for path in paths if not lies_within(path, made if path in own else virtualenvs)]

    def _walk(self) -> Iterator[tuple[str, Iterator[str]]]:
        """Walk the project without git, giving each folder with an iterator of its files that holds until the next."""
        files = FileReader(self._root)
        is_repository = not self._is_disowned and repository_root(self._root) is not None
        pending: list[tuple[str, _Rules]] = [("", ())]
        while pending:
            prefix, rules = pending.pop()
            try:
                with os.scandir(f"{self._root}/{prefix}") as found:
                    entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in found}
            except OSError:
                continue
            if prefix and (_VIRTUALENV_MARKER in entries or (is_repository and ".git" in entries)):
                continue
            if IGNORE_FILE in entries:
                with suppress(Missing, Unavailable, NeverRead):
                    lines = os.fsdecode(files.read(prefix + IGNORE_FILE, MAX_CONFIG_BYTES)).removeprefix("\ufeff")
                    rules = ((prefix, compile_patterns(filter(is_pattern, lines.splitlines()))), *rules)
            for name, is_folder in entries.items():
                inner = f"{prefix}{name}/"
                is_own = is_folder and name not in _DEPENDENCY_FOLDERS
                if is_own and not _is_ignored(inner, rules) and not self.is_excluded(inner):
                    pending.append((inner, rules))
            paths = (prefix + name for name, is_folder in entries.items() if not is_folder)
            yield prefix[:-1], (path for path in paths if not _is_ignored(path, rules))

    def has_more_than(self, count: int) -> bool:
        """Whether the project's files and folders number more than this. The counting stops there."""
        entries = (entry for folder, files in self._walk() for group in ([folder], files) for entry in group)
        return any(number > count for number, _ in enumerate(entries))

    def is_excluded(self, path: str) -> bool:
        return path.startswith(self._own_state) or (self._exclude is not None and self._exclude.match_file(path))

    def _check_size(self, paths: Collection[str]) -> None:
        if len(paths) > MAX_FILES:
            raise UserError(f"{self._root} has over {MAX_FILES:,} files; choose a smaller folder with --project")


def shapes_listing(path: str) -> bool:
    """Whether a change at this path may change which other files belong to the project."""
    return path.lower() in ("", CONFIG_FILE) or path.rpartition("/")[2] in (IGNORE_FILE, _VIRTUALENV_MARKER)


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def lies_within(path: str, scopes: Collection[str]) -> bool:
    return path in scopes or any(folder in scopes for folder in ancestors(path))


def git_ignores(folder: Path, path: str) -> bool:
    """Whether git leaves a path below a folder out of that folder's repository."""
    is_in_another = repository_root((folder / path).parent) != repository_root(folder)
    return is_in_another or run_git(folder, "check-ignore", "-q", "--", f"./{path}") is not None


def _read_config(project: Project) -> Config:
    try:
        return parse_config(FileReader(project.root).read(CONFIG_FILE, MAX_CONFIG_BYTES))
    except Missing:
        with suppress(OSError):
            for name in sorted(os.listdir(project.root)):
                if name != CONFIG_FILE and name.lower() == CONFIG_FILE:  # Ignoring it would let `check` pass.
                    raise UserError(f"{CONFIG_FILE} is spelt {name} here; rename it in small letters") from None
        return Config()
    except (Unavailable, NeverRead) as error:
        raise UserError(f"{CONFIG_FILE} cannot be read ({error}); make it a plain file under 1 MB") from None


def _is_ignored(path: str, rules: _Rules) -> bool:
    for prefix, spec in rules:
        verdict = spec.check_file(path[len(prefix) :]).include
        if verdict is not None:
            return verdict
    return False
