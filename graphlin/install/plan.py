"""Works out every change of an install or uninstall before it makes the first, so that a refusal changes nothing."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import yaml
from attrs import evolve, frozen

from graphlin.core.hosts.descriptor import Host, InstallScope
from graphlin.core.hosts.launch import Launch
from graphlin.core.hosts.targets import InstallTarget, OwnFile, ServerEntry, SettingsEntry, SettingsFile
from graphlin.install.documents import PARSE_ERRORS, SYNTAXES, file_text
from graphlin.install.editor import SettingsEditor, Uneditable, add_entry, remove_entry
from graphlin.install.machine import BOM, LocalMachine, read_receipt, read_text, this_installation, write_text
from graphlin.model.errors import UserError
from graphlin.model.wire import to_json
from graphlin.worktree.git import has_repository, run_git
from graphlin.worktree.identity import common_git_dir
from graphlin.worktree.project import Project, repository_root

_EXCLUDE_MARK = "# Added by `graphlin install`"
_SPECIAL_IN_PATTERN = re.compile(r"[\\*?\[]")


@frozen
class PlannedChange:
    """One file's text before and after, None if it does not exist, and a description of each edit."""

    path: Path
    before: str | None
    after: str | None
    what: tuple[str, ...]


class InstallPlan:
    """Collects the file changes of an install or uninstall, and then applies all of them or none."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._key, self._prefix = project.key, project.prefix
        self._receipt_file = project.data_dir / "installs.json"
        self._receipt = read_receipt(self._receipt_file)
        self._changes: dict[Path, PlannedChange] = {}
        self.tracked: list[Path] = []
        """Files that would change, but that git tracks."""

    @property
    def changes(self) -> list[PlannedChange]:
        return [change for change in self._changes.values() if change.before != change.after]

    def install(self, targets: Iterable[InstallTarget]) -> None:
        for target in targets:
            path = Path(target.path)
            is_new = self._text(path) is None
            if isinstance(target, OwnFile):
                self._set(path, file_text(target.path, target.content), str(target))
            else:
                self._edit(target, add_entry)
            if is_new:
                self._receipt.created |= {str(made) for made in (path, *path.parents) if not made.exists()}
                self._exclude(path, adding=True)

    def uninstall(self, targets: Iterable[InstallTarget]) -> None:
        for target in targets:
            if isinstance(target, OwnFile):
                self._set(Path(target.path), None, str(target))
            else:
                self._edit(target, remove_entry)
            self._exclude(Path(target.path), adding=False)

    def apply(self) -> None:
        if not (changes := self.changes):
            return
        for change in changes:
            if change.before is not None and not os.access(change.path, os.W_OK):
                raise UserError(f"{change.path} is read-only; make it writable, and try again")
        done: list[PlannedChange] = []
        try:
            for change in changes:
                self._put(change.path, change.after)
                done.append(change)
            write_text(self._receipt_file, to_json(self._receipt).decode())
        except OSError as error:
            for change in done:
                with suppress(OSError):
                    self._put(change.path, change.before)
            raise UserError(f"Cannot write {error.filename} ({error.strerror}); mend that, and try again") from None

    def _edit(self, settings: SettingsFile, edit: Callable[[SettingsEditor, SettingsEntry], None]) -> None:
        path = Path(settings.path)
        text, blanks = self._text(path) or "", self._receipt.blanks.get(str(path), {})
        try:
            editor = SettingsEditor(SYNTAXES[settings.format], text.removeprefix(BOM), blanks)
            for entry in settings.entries:
                before = editor.text
                edit(editor, entry)
                if editor.text != before:
                    is_gone = not editor.text.strip("{} \r\n") and str(path) in self._receipt.created
                    self._set(path, None if is_gone else BOM * text.startswith(BOM) + editor.text, str(entry))
        except PARSE_ERRORS as error:
            raise UserError(f"Cannot parse {path} ({_reason(error)}); mend it, and try again") from None
        except (Uneditable, LookupError) as error:
            cause = error if isinstance(error, Uneditable) else "it uses aliases or merged keys"
            raise UserError(f"Cannot edit {path}: {cause}; mend it, and try again") from None
        self._receipt.blanks[str(path)] = editor.blanks

    def _exclude(self, path: Path, *, adding: bool) -> None:
        """Add or remove a new file's line in git's exclude list, since the file names this machine's paths."""
        if not path.is_relative_to(self._root) or not (git_dir := common_git_dir(self._root)):
            return
        exclude, prefix = git_dir / "info/exclude", _SPECIAL_IN_PATTERN.sub(r"\\\g<0>", self._prefix)
        text = self._text(exclude) or ""
        # Worktrees share this file, so each one signs its own lines.
        lines = f"\n{_EXCLUDE_MARK} ({self._key})\n/{prefix}{path.relative_to(self._root)}\n"
        if adding and lines not in text:
            self._set(exclude, text + lines, f"a line that keeps {path.name} out of commits")
        elif not adding and lines in text:
            self._set(exclude, text.replace(lines, ""), f"the line for {path.name}")

    def _text(self, path: Path) -> str | None:
        return self._changes[path].after if path in self._changes else read_text(path)

    def _set(self, path: Path, text: str | None, what: str) -> None:
        known = self._changes.get(path) or PlannedChange(path, read_text(path), None, ())
        if text != known.before and _is_tracked(path):
            self.tracked += [] if path in self.tracked else [path]
        else:
            self._changes[path] = PlannedChange(path, known.before, text, (*known.what, what))

    def _put(self, path: Path, text: str | None) -> None:
        if text is not None:
            write_text(path, text)
            return
        path.unlink()
        if path.suffix == ".py":
            shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
        self._receipt.created.discard(str(path))
        for folder in path.parents:
            if str(folder) in self._receipt.created and not any(folder.iterdir()):
                folder.rmdir()
                self._receipt.created.discard(str(folder))


def _is_tracked(path: Path) -> bool:
    """Say whether git tracks a settings file, in the project or elsewhere, such as in a repository of dotfiles."""
    path = path.resolve()
    top = repository_root(path.parent)
    return bool(top and has_repository(top) and run_git(top, "--literal-pathspecs", "ls-files", "--", str(path)))


def _reason(error: BaseException) -> str:
    """Describe a parse error without quoting the line, which may hold a secret."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem}: line {error.problem_mark.line + 1}"
    return str(error).partition("\n")[0]


def plan_install(
    project: Project, host: Host, scope: InstallScope | None, *, with_server: bool, with_gate: bool = False
) -> InstallPlan:
    if with_gate and not host.gate:
        raise UserError(f"{host.title} lets no hook refuse a stop; leave out --gate")
    targets = _targets(project, host, scope or host.scopes[0], evolve(this_installation(project), gate=with_gate))
    plan = InstallPlan(project)
    plan.install(targets if with_server else _without_server(targets))
    if plan.tracked:
        others = [f"use --scope {other}, or " for other in host.scopes if other != (scope or host.scopes[0])]
        raise UserError(f"git tracks {plan.tracked[0]}, so it is left alone; {''.join(others)}see `graphlin package`")
    return plan


def plan_uninstall(project: Project, host: Host, scope: InstallScope | None) -> InstallPlan:
    plan = InstallPlan(project)
    for each in [scope] if scope else host.scopes:
        plan.uninstall(_targets(project, host, each, Launch()))
    return plan


def _without_server(targets: list[InstallTarget]) -> list[InstallTarget]:
    kept: list[InstallTarget] = []
    for target in targets:
        if isinstance(target, OwnFile):
            kept += [] if target.is_for_server else [target]
        elif entries := tuple(entry for entry in target.entries if not isinstance(entry, ServerEntry)):
            kept.append(evolve(target, entries=entries))
    return kept


def _targets(project: Project, host: Host, scope: InstallScope, launch: Launch) -> list[InstallTarget]:
    if scope not in host.scopes:
        raise UserError(f"{host.title} has no {scope} scope for hooks; leave out --scope")
    targets = host.targets(scope, launch, LocalMachine(project))
    for path in (Path(target.path) for target in targets if scope is InstallScope.PROJECT):
        # A repository is untrusted, and must not choose which file is written.
        if path.is_relative_to(project.root) and not path.resolve().is_relative_to(project.root):
            raise UserError(f"{path} leads out of the project through a link; remove the link, or give --scope user")
    return targets
