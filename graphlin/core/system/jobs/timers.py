"""Finds the timers and endless loops that work in the background for as long as their program runs."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.link.values import Function, Site
from graphlin.core.system.data.calls import named_owner
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.jobs.findings import JobMention, JobRole, mention
from graphlin.core.system.jobs.handlers import JobCode
from graphlin.core.system.jobs.rules import JobLoop, JobNames, JobTimer
from graphlin.core.system.jobs.schedules import PERIODIC
from graphlin.core.system.packs.rules import matches


def find_loops(context: FileContext) -> Iterator[JobMention]:
    """Find the functions with an endless loop that pause in it, or are named like a worker."""
    file, names = context.file, context.rules.joined(JobNames)
    for owner in _with_endless_loop(file):
        for rule in (each for each in context.rules.all(JobLoop) if _is_in_background(context, each, owner)):
            pauses = _makes_call(context, owner, rule.pauses)
            if pauses or matches(file.definitions[owner].name.lower(), names.workers):
                code = JobCode.of(Function(file, owner))
                job = mention(context.origin_of(owner), JobRole.SUGGESTS, code)
                yield replace(job, schedules=PERIODIC if pauses else ())


def is_lasting_timer(context: FileContext, rule: JobTimer, site: Site) -> bool:
    """Whether a timer may run for as long as its program, and not just for one request, wait or screen."""
    owner = named_owner(site.file, site.call.owner)
    if site.file is not context.file or (rule.in_loop and owner not in _with_endless_loop(site.file)):
        return False
    return _is_in_background(context, rule, owner)


def serves_one_caller(context: FileContext, function: str) -> bool:
    """Whether a function's name says that it serves one request, connection or wait."""
    names, name = context.rules.joined(JobNames), function.lower()
    return matches(name, names.not_jobs) or (matches(name, names.request_handlers) and not matches(name, names.workers))


def _with_endless_loop(file: FileFacts) -> list[int]:
    """The named functions that have an endless loop, in their own body or in a closure."""
    looping = (index for index, each in enumerate(file.definitions) if each.traits & Trait.ENDLESS)
    owners = dict.fromkeys(named_owner(file, index) for index in looping)
    return [each for each in owners if each != MODULE and not file.definitions[each].traits & Trait.TEST]


def _is_in_background(context: FileContext, rule: JobTimer | JobLoop, owner: int) -> bool:
    file = context.file
    return (
        matches(file.path, rule.files)
        and not matches(file.path, rule.not_files)
        and not _makes_call(context, owner, rule.unless_calls)
        and (owner == MODULE or not serves_one_caller(context, file.definitions[owner].name))
    )


def _makes_call(context: FileContext, owner: int, names: tuple[str, ...]) -> bool:
    lines = (each.call.start_line for each in context.named(names))
    if owner == MODULE:
        return any(lines)
    function = context.file.definitions[owner]
    return any(function.start_line <= line <= function.end_line for line in lines)
