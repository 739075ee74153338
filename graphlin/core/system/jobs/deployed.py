"""Draws the jobs that a deployment schedules: on a hosting platform, in a crontab file or as Kubernetes CronJobs."""

from collections.abc import Iterable

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import cite
from graphlin.core.system.deployment.kubernetes import KUBERNETES
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.jobs.crontabs import CRONTAB
from graphlin.core.system.jobs.platforms import PLATFORM_SCHEDULES
from graphlin.core.system.parts import Part
from graphlin.core.system.route_index import segments_of
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Basis, Kind, Relation
from graphlin.model.ids import node_id


def draw_deployed_jobs(system: SystemContext, drawing: Drawing) -> None:
    for file, listed in system.readings(PLATFORM_SCHEDULES):
        for target, _, line in (each for each in listed if each.target.startswith("/")):
            times = (each.schedule for each in listed if each.target == target)
            _draw(drawing, file, line, system.runners_of_file(file.path), target, times)
    for file, entries in system.readings(CRONTAB):
        for name, script, _, line in entries:
            times = (each.schedule for each in entries if each.name == name)
            _draw(drawing, file, line, system.runners_of_file(file.path), name, times, _scripts(system, script))
    for file, manifest in system.readings(KUBERNETES):
        for job in (each for each in manifest.workloads if each.schedule):
            for part in (each for each in system.parts if _is_declared_at(each, file.path, job.lines[0])):
                _draw(drawing, file, job.lines[0], [part], job.name, [job.schedule], part.entries)


def _is_declared_at(part: Part, path: str, line: int) -> bool:
    return any(each.path == path and each.start_line == line for each in part.evidence)


def _scripts(system: SystemContext, written: str) -> list[str]:
    """The project's file that a command names by a path in its container, such as `/app/tools/purge.py`."""
    steps = written.split("/")
    files = (system.files.get("/".join(steps[start:])) for start in range(len(steps)))
    return [each.path for each in files if each and each.language][:1]


def _draw(
    drawing: Drawing,
    file: FileFacts,
    line: int,
    runners: Iterable[Part],
    name: str,
    times: Iterable[str],
    scripts: Iterable[str] = (),
) -> None:
    """Draw a job that runs some scripts or, if its name is a path, requests that route."""
    schedule, evidence = "; ".join(dict.fromkeys(times)), (cite(file, line, line, Basis.CONFIGURED),)
    for runner in runners:
        id = drawing.entry_point(Origin(file.path, runner.id, evidence), runner, Kind.JOB, name, schedule=schedule)
        targets = [node_id(Kind.MODULE, each) for each in scripts]
        if name.startswith("/"):
            routes = drawing.endpoints[runner].best("GET", segments_of(name), has_unknown_prefix=False)
            targets += [each.id for each in routes]
        for target in targets:
            drawing.edge(file.path, id, Relation.CALLS, target, evidence, runner=runner)
