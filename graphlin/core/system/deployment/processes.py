"""Follows a command through scripts and process managers, to the processes of the project's code that it starts."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from posixpath import basename, dirname

from attrs import evolve, frozen

from graphlin.core.facts.file import FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link.nodes import cite
from graphlin.core.system.deployment.launchers import PROCESS_MANAGER, START_SCRIPT, StartCommand, shell_commands
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.rules import DeploymentNames, TaskRunner, has_word
from graphlin.core.system.packs.rules import matches
from graphlin.model.graph import Basis, Evidence

SCRIPTS = Limit(100, "scripts that one command runs")


class ProcessRole(StrEnum):
    SERVER = "server"
    WORKER = "worker"
    SCHEDULER = "scheduler"
    OTHER = ""


JOBS = (ProcessRole.WORKER, ProcessRole.SCHEDULER)
"""The roles of the processes that answer no requests."""


@frozen
class Process:
    """A command that runs the project's code."""

    command: str
    folder: str
    """The folder of the project that it runs."""
    entries: tuple[str, ...] = ()
    name: str = ""
    role: ProcessRole = ProcessRole.OTHER
    is_separate: bool = False
    """Whether it is known to run beside others."""
    is_task_runner: bool = False
    evidence: tuple[Evidence, ...] = ()


def role_of(name: str, command: str, names: DeploymentNames) -> ProcessRole:
    """Tell from a process's command, or else from its name, what it is for."""
    for text in (command, name):
        words = re.findall(r"[a-z0-9]+", text.replace("_", " "))
        for role, patterns in (
            (ProcessRole.SERVER, names.server_commands),
            (ProcessRole.WORKER, names.worker_commands),
            (ProcessRole.SCHEDULER, names.scheduler_commands),
        ):
            if any(matches(word, patterns) for word in words):
                return role
    return ProcessRole.SERVER if has_word(name, names.server_names) else ProcessRole.OTHER


class ProcessFinder:
    """Finds the processes that one command starts, and those that the repository's files declare."""

    def __init__(self, layout: ProjectLayout, configuration: Sequence[FileFacts]) -> None:
        self._layout, self._names = layout, layout.names
        self._managers = list(PROCESS_MANAGER.each(configuration))
        self._scripts = list(START_SCRIPT.each(configuration))
        self._files: dict[str, list[tuple[FileFacts, list[StartCommand]]]] = {}
        for file, launches in (*self._scripts, *self._managers):
            self._files.setdefault(basename(file.path), []).append((file, launches))

    def started_by(self, command: str, folder: str, workdir: str = "") -> list[Process]:
        """List the processes that a command starts in a project's folder. `workdir` is its path in a container."""
        return list(self._follow(StartCommand(command, folder=workdir), Process("", folder), set()))

    def declared(self) -> list[Process]:
        """List the processes of every process manager, then the workers that scripts and task libraries imply."""
        layout, found = self._layout, list[Process]()
        for file, launches in sorted(self._managers, key=lambda each: each[0].path.endswith(".service")):
            if not self._is_for_development(file.path):
                started = self._run(file, launches, Process("", layout.project_of(file.path)), set())
                last = {each.name or each.command: evolve(each, is_separate=True) for each in started}
                found += last.values()
        for file, launches in self._scripts:
            if not self._is_for_development(file.path):
                started = self._run(file, launches, Process("", layout.project_of(file.path)), set())
                found += [each for each in started if each.is_task_runner]
        for folder, file, manifest in layout.every_manifest:
            evidence = (cite(file, manifest.line, manifest.line, Basis.CONFIGURED),)
            by_start = self.started_by("npm start", folder) if "start" in manifest.scripts else []
            found += [evolve(each, evidence=evidence) for each in by_start if each.is_separate and each.role in JOBS]
            for name in (name for name in manifest.scripts if matches(name, self._names.process_scripts)):
                own = re.sub(r"^start\W|\W(start|prod\w*)$", "", name)
                outer = Process("", folder, name=own, is_separate=True, evidence=evidence)
                found += list(self._follow(StartCommand(f"npm run {name}"), outer, set()))[-1:]
        for runner in layout.rules.all(TaskRunner):
            for path in (path for name in runner.app_files for path in layout.ending_in("", name)):
                outer = Process("", layout.project_of(path), evidence=(Evidence(path),))
                found += self._follow(StartCommand(f"{runner.worker_command} {path}"), outer, set())
        return found

    def _is_for_development(self, path: str) -> bool:
        return path.startswith(".") or has_word(path, self._names.development_words)

    def _run(
        self, file: FileFacts, launches: list[StartCommand], outer: Process, seen: set[object]
    ) -> Iterator[Process]:
        for launch in launches:
            evidence = (cite(file, launch.line, launch.line, Basis.CONFIGURED),)
            yield from self._follow(launch, evolve(outer, evidence=evidence), seen)

    def _follow(self, launch: StartCommand, outer: Process, seen: set[object]) -> Iterator[Process]:
        """`outer` holds what the launch inherits, and `seen` the scripts that have been followed."""
        layout, words = self._layout, launch.command.split()
        folder = layout.folder_named(launch.folder, outer.folder) if launch.folder else None
        process = evolve(
            outer,
            folder=outer.folder if folder is None else folder,
            name=launch.name or outer.name,
            is_separate=launch.is_separate or outer.is_separate,
        )
        if has_word(process.name, self._names.one_off_words) or not SCRIPTS.allows(len(seen)):
            return
        for word in words:
            for file, launches in self._file_named(word, process.folder):
                if file.path not in seen:
                    seen.add(file.path)
                    yield from self._run(file, launches, process, seen)
        if any(matches(word, self._names.script_runners) for word in words):
            package = next((each for each in map(layout.package_named, words[1:]) if each), None)
            home = package or layout.project_of(f"{process.folder}/")
            scripts = layout.scripts(home)
            if script := next((word for word in words[1:] if word in scripts), None):
                rest = " ".join(words[words.index(script, 1) + 1 :])
                commands = [] if (home, script, rest) in seen else shell_commands(scripts[script])
                seen.add((home, script, rest))
                for each in commands:
                    inner = StartCommand(f"{each.command} {rest}".strip(), 1, "", each.folder, each.is_separate)
                    yield from self._follow(inner, evolve(process, folder=home), seen)
                return
            process = evolve(process, folder=package or process.folder)
        yield from self._resolved(launch.command, process, has_moved=process.folder != outer.folder)

    def _file_named(self, word: str, folder: str) -> list[tuple[FileFacts, list[StartCommand]]]:
        """The script or process manager's file that a word names. An image may hold it at any path."""

        def closeness(path: str) -> tuple[bool, bool, bool]:
            is_same = f"/{path}".endswith(f"/{word.lstrip('./')}") or word.endswith(f"/{path}")
            return is_same and "/" in word.lstrip("./"), dirname(path) == folder, path.startswith(folder)

        may_be_file = "/" in word or "." in word or "entrypoint" in word
        named = [each for each in self._files.get(basename(word), ()) if may_be_file]
        near = [each for each in named if self._layout.project_of(each[0].path) in ("", folder) or not folder]
        return sorted(near, key=lambda each: closeness(each[0].path), reverse=True)[:1]

    def _resolved(self, command: str, process: Process, *, has_moved: bool) -> Iterator[Process]:
        """Give the process that a plain command is, unless it runs none of the project's code or soon ends."""
        layout, role = self._layout, role_of(process.name, command, self._names)
        named = (layout.project_in(word, process.folder) for word in command.split() if "/" in word)
        folder = next(filter(None, named), process.folder)
        entries = tuple(path for path in layout.entries(folder, "", command) if path in layout.code)
        is_runner = bool(layout.task_runners(command))
        if is_runner and role is ProcessRole.OTHER:
            return  # Such as `celery flower` or `rq info`.
        if role is ProcessRole.OTHER and entries and has_word(basename(entries[0]), self._names.one_off_words):
            return
        is_known = role_of("", command, self._names) is ProcessRole.SERVER or (has_moved and "." in command)
        if entries or is_runner or is_known or folder != process.folder:
            home = layout.project_of(entries[0] if entries else f"{folder}/")
            yield evolve(process, command=command, folder=home, entries=entries, role=role, is_task_runner=is_runner)
