"""Joins the deployed parts with the programs and processes that the code shows, so that each is one part."""

import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename, dirname, join

from attrs import evolve

from graphlin.core.link.nodes import folders_of
from graphlin.core.privacy import redact_name
from graphlin.core.system.deployment.containers import with_image
from graphlin.core.system.deployment.own_images import ProgramLayout
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.processes import JOBS, Process, ProcessRole, role_of
from graphlin.core.system.deployment.programs import CLIENT_NAME
from graphlin.core.system.deployment.units import Unit
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import setting_key
from graphlin.model.graph import Kind


class PartJoiner:
    """Completes the list of parts that the deployment files give."""

    def __init__(self, layout: ProgramLayout) -> None:
        self._layout, self._programs, self._declared = layout, layout.programs, layout.finder.declared()

    def complete(self, deployed: Mapping[Part, Sequence[Unit]]) -> list[tuple[Part, Part | None]]:
        """List every part, with the deployed one in whose container it runs."""
        found: list[tuple[Part, Part | None]] = []
        homes = {each.folder for each in self._programs} | {it.folder for it in deployed if not it.for_development}
        for part in deployed:
            if part.for_development and part.folder in homes:
                found.append((evolve(part, folder=None, entries=()), part))
            elif not self._is_redundant(started := self._started(part), deployed[part][0], [each for each, _ in found]):
                found.append((started, part))
        parts = [part for part, _ in found]
        found = [(self._with_spare_program(part, parts), container) for part, container in found]
        parts = [part for part, _ in found]
        for program in self._left_out(parts):
            image = self._layout.image((), program.folder)
            part = self._started(with_image(program, image, {}, self._layout))
            name = self._free_name(part, [each for each, _ in found])
            part = evolve(part, name=name, hosts=(name.lower(), name.lower().replace(".", "-")))
            host = next((each for each in deployed if self._starts_too(each, part)), None)
            found.append((_sharing(host, part) if host else part, host))
        for position, (part, container) in enumerate(tuple(found)):
            sharing = [each for each, _ in found if each.folder == part.folder and not each.for_development]
            if part.folder is not None and part.kind is Kind.SERVICE and sharing == [part]:
                main, *others = self._split(part)
                found[position] = (main, container)
                for other in others:
                    found.append((evolve(other, name=self._free_name(other, [each for each, _ in found])), container))
        return found

    def _processes(self, part: Part) -> list[Process]:
        return self._layout.finder.started_by(part.command, part.folder or "", part.workdir)

    def _started(self, part: Part) -> Part:
        """Fill in which of its folder's programs and processes a part is."""
        if part.folder is None:
            return part
        layout, name = self._layout, part.name.rpartition("/")[2]
        programs = [each for each in self._programs if each.folder == part.folder]
        namesake = next((home for home, each in layout.manifests.items() if home and each.name == name), None)
        servers = sum(each.kind is Kind.SERVICE and bool(each.technology) for each in self._programs)
        is_unclear = namesake not in (None, part.folder) or (servers > 2 and namesake is None)
        if len(programs) == 1 and part.folder and is_unclear and not layout.without_product(name):
            part = evolve(part, name=programs[0].name)  # The product's name would suggest another project, or all.
        if programs and programs[0].kind is Kind.CLIENT:
            return evolve(part, kind=Kind.CLIENT, technology=programs[0].technology, entries=(), doubtful=False)
        role = role_of(name, part.command, layout.names)
        part = evolve(part, serves=role not in JOBS)
        processes = [each for each in self._processes(part) if each.folder == layout.project_of(f"{part.folder}/")]
        fitting = [each for each in processes if each.role is (role if role in JOBS else ProcessRole.SERVER)]
        fitting = fitting or [each for each in processes if each.role is ProcessRole.OTHER and not each.is_separate]
        if len(programs) > 1 and not part.deployed:
            return part
        if process := fitting[0] if fitting and fitting[0].role else fitting[-1] if fitting else None:
            part = _running(part, process)
        if len(programs) > 1 and not part.entries:
            own = self._layout.without_product
            named = [each for each in programs if own(each.name) in (own(name), "")]
            part = evolve(part, entries=(named or [part])[-1].entries)
        elif len(programs) == 1 and role not in JOBS and not layout.code.intersection(part.entries):
            part = evolve(part, entries=programs[0].entries)
        return evolve(part, doubtful=part.doubtful and not (part.deployed and programs and not programs[0].doubtful))

    def _with_spare_program(self, part: Part, deployed: Sequence[Part]) -> Part:
        """Give a server whose command is unknown the one program of its folder that no other container runs."""
        taken = {path for each in deployed for path in each.entries}
        programs = [each for each in self._programs if each.folder == part.folder]
        spare = [each for each in programs if taken.isdisjoint(each.entries)]
        is_open = part.serves and not part.entries and len(programs) > 1
        return evolve(part, entries=spare[0].entries) if is_open and len(spare) == 1 else part

    def _is_redundant(self, part: Part, unit: Unit, earlier: Sequence[Part]) -> bool:
        """Whether a container is an opt-in variant of one that runs the same program."""
        if part.folder is None:
            return False
        names = self._layout.names
        role = role_of(part.name, part.command, names) in JOBS
        has_several = sum(each.folder == part.folder for each in self._programs) > 1
        return (unit.optional or unit.is_opt_in) and any(
            each.folder == part.folder
            and not each.for_development
            and (role_of(each.name, each.command, names) in JOBS) == role
            and (part.entries == each.entries or not (role or has_several))
            and each.is_scheduler == part.is_scheduler
            for each in earlier
        )

    def _left_out(self, deployed: Sequence[Part]) -> Iterator[Part]:
        """The programs that no deployed part runs."""
        layout = self._layout
        running = [part for part in deployed if part.folder in layout.folders and not part.for_development]
        taken = {part.folder for part in running}
        for program in self._programs:
            folder, sharing = program.folder or "", [part for part in running if part.folder == program.folder]
            outer = next((each for each in (*folders_of(program.evidence[0].path), "") if each in taken), None)
            if sharing:
                is_one_of_several = sum(each.folder == folder for each in self._programs) > 1
                homes = {_package(path, layout) for part in sharing for path in part.entries}
                is_own = all(part.entries for part in sharing) and homes.isdisjoint(
                    _package(path, layout) for path in program.entries
                )
                if is_one_of_several and is_own:
                    yield program
            elif outer is None or program.kind is Kind.CLIENT:
                holds_deployed = any(each and each.startswith(join(folder, "")) for each in taken)
                if program.technology or program.entries or not holds_deployed:
                    yield evolve(program, doubtful=program.doubtful and any(layout.has_code(it or "") for it in taken))
            elif len(outer) < len(folder) and not program.doubtful:
                yield program

    def _starts_too(self, container: Part, part: Part) -> bool:
        """Whether a process manager in a deployed part's image also starts another folder's program."""
        files = {it.evidence[0].path for it in self._declared if it.folder == part.folder and it.is_separate}
        places = {*files, *(dirname(dirname(path)) for path in files if basename(path) == "run")}
        beside = (it.evidence[0].path for it in self._declared if it.folder == container.folder)
        return any(not places.isdisjoint((path, dirname(dirname(path)) or path)) for path in beside)

    def _split(self, part: Part) -> list[Part]:
        """Give a part, and then one for each other process that its image or a process manager starts."""
        own, names = self._layout.without_product, self._layout.names
        processes = [each for each in (*self._processes(part), *self._declared) if each.folder == part.folder]
        processes = [
            evolve(each, name=own(redact_name(each.name, may_be_generated=True).removeprefix("svc-")))
            for each in processes
        ]
        is_job = role_of(part.name, part.command, names) in JOBS
        others: dict[object, Process] = {}
        for each in processes:
            is_own = each.role is ProcessRole.SERVER or (is_job and each.role in JOBS)
            is_own = is_own or (each.role is ProcessRole.OTHER and each.entries in ((), part.entries))
            if not is_own and (each.is_task_runner or (each.is_separate and each.entries)):
                others.setdefault(each.role if each.is_task_runner else (each.role, each.entries[0]), each)
        servers = [each for each in processes if each.role is ProcessRole.SERVER]
        if servers and others:
            part = _running(part, servers[0])
        elif others and not (part.technology or part.entries):
            part = _running(part, others.pop(next(iter(others))))
        found = [part]
        for each in others.values():
            is_vague = each.is_task_runner and role_of(each.name, "", names) is not each.role
            name = ("" if is_vague else each.name) or each.role or re.sub(r"\.\w+$", "", basename(each.entries[0]))
            other = evolve(part, name=name, evidence=each.evidence or part.evidence, hosts=(), ports=(), command="")
            found.append(evolve(_running(other, each), serves=False, technology=""))
        return found

    def _free_name(self, part: Part, others: Sequence[Part]) -> str:
        folder, taken = part.folder or "", {setting_key(each.name) for each in others}
        is_product_name = not (folder and self._layout.without_product(part.name))
        of_kind = CLIENT_NAME if part.kind is Kind.CLIENT and is_product_name else ""
        wanted = (part.name, of_kind, folder, self._layout.manifest(folder).name)
        return next((it for it in wanted if it and setting_key(it) not in taken), f"{folder or 'root'}/{part.name}")


def _running(part: Part, process: Process) -> Part:
    """Make a part run a process."""
    command = part.command if process.command in part.command else f"{part.command} {process.command}".strip()
    is_scheduler = process.is_task_runner and process.role is ProcessRole.SCHEDULER
    entries = process.entries or (() if process.role in JOBS else part.entries)
    return evolve(
        part,
        command=command,
        entries=entries,
        serves=part.serves and process.role not in JOBS,
        is_scheduler=is_scheduler,
    )


def _sharing(container: Part, part: Part) -> Part:
    """Give a part the settings of the container that it runs in."""
    return evolve(
        part,
        deployed=True,
        ports=(),
        has_hidden_settings=container.has_hidden_settings,
        environment=container.environment,
        needs=container.needs,
    )


def _package(path: str, layout: ProjectLayout) -> str:
    return dirname(path) if path.endswith(layout.names.folder_packages) else path
