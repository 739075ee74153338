"""Finds the jobs that share one handler, which switches on the job's name."""

from collections.abc import Iterator, Sequence

from graphlin.core.facts.expressions import JOB_CASE
from graphlin.core.facts.file import Call
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Function, Site
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.jobs.findings import JobMention, JobRole
from graphlin.core.system.jobs.handlers import delegates_of
from graphlin.core.system.packs.rules import FIRST


def find_case_jobs(context: FileContext, jobs: Sequence[JobMention]) -> Iterator[JobMention]:
    """Give a job for each case of `switch (job.name)` in the handlers that the file both registers and defines."""
    file, registered = context.file, [job for job in jobs if job.role is JobRole.REGISTERS]
    cases = [each for each in file.calls if each.name == JOB_CASE] if registered else []
    for at, case in enumerate(cases):
        owner = code_id(file, case.owner)
        for job in (each for each in registered if owner in each.handlers):
            if names := context.strings(Site(file, case), FIRST):
                handlers = ids_of(_work(context, [each for each in cases[at:] if each.owner == case.owner])) or (owner,)
                origin = context.origin_at(case.owner, case.start_line)
                yield JobMention(origin, job.role, handlers, names=names, library=job.library, in_worker=job.in_worker)


def _work(context: FileContext, cases: Sequence[Call]) -> list[Function]:
    """The functions that the first of these cases hands its work to. An empty case falls through to the next."""
    function = Function(context.file, cases[0].owner)
    body = [each for each in context.evaluator.project.body(context.file, function.definition) if each.name != JOB_CASE]
    for case in cases:
        if calls := [each for each in body if case.start_line <= each.start_line <= case.end_line]:
            return delegates_of(context, function, calls)
    return []
