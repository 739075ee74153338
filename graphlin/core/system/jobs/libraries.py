"""Finds the jobs that one file registers, schedules or enqueues through a library that the packs describe."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE, Name, Record
from graphlin.core.facts.file import CallKind, Definition, FileFacts, Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Values, trail
from graphlin.core.system.data.calls import call_origin, decorated_definition, find_calls, named_owner
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, fields_of
from graphlin.core.system.jobs.findings import JobMention, JobRole
from graphlin.core.system.jobs.handlers import (
    JobCode,
    code_in,
    implemented,
    last_code,
    members_of,
    overrides,
    work_method,
)
from graphlin.core.system.jobs.rules import JobCall, JobClass, JobEnqueue, JobHandler, JobNames, JobSetting, JobTimer
from graphlin.core.system.jobs.schedules import PERIODIC, chained, cron_in, described, options, parsed_cron
from graphlin.core.system.messaging.configuration import configured
from graphlin.core.system.messaging.indirect import decorated, decorations, subclass_matches, through_wrappers
from graphlin.core.system.messaging.uses import without_shards
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, keyword, matches
from graphlin.core.system.strings import PartialStrings, plain
from graphlin.model.ids import NodeId


def find_library_jobs(context: FileContext) -> Iterator[JobMention]:
    table = context.rules.table(JobCall)
    for function in decorated(context):
        for found in decorations(context, function, context.rules.table(JobHandler)):
            yield from _of_decorator(context, function, found.rule, found.site, found.options)
    for call in (*find_calls(context, JobCall), *subclass_matches(context, table)):
        if call.site.call.kind <= CallKind.NEW and decorated_definition(call.site) == call.site.call.owner:
            yield from _of_call(context, call, call_origin(context, call.site))
    yield from through_wrappers(context, table, _of_call)
    yield from _of_settings(context)
    yield from _of_default_export(context)


def mention(origin: Origin, role: JobRole, code: JobCode) -> JobMention:
    """Make a finding about the job that has this code."""
    handlers = ids_of(code.handlers)
    own = handlers if len(handlers) == 1 else ()
    return JobMention(origin, role, handlers, tuple(dict.fromkeys((*ids_of([code.subject]), *own))))


def ids_of(definitions: Iterable[Function | Class]) -> tuple[NodeId, ...]:
    return tuple(dict.fromkeys(code_id(each.file, each.index) for each in definitions))


def code_of_definition(context: FileContext, defined: Function) -> list[JobCode]:
    """The code of a function that is marked as a job, or that of a marked class's method."""
    if defined.definition.traits & Trait.CLASS:
        return code_in(context, Class(defined.file, defined.index))
    return [JobCode(implemented(context, defined), defined)]


def _of_decorator(
    context: FileContext, function: Function, rule: JobHandler, written: Site, given: Sequence[Site]
) -> Iterator[JobMention]:
    given = [_with_name_place(context, rule, site) for site in given]
    names = next(filter(None, (context.strings(site, rule.name) for site in given if rule.name)), ())
    found = [_schedules(context, rule, site, _given(context, site, rule.schedule)) for site in given]
    schedules = max(found, key=lambda each: (each != PERIODIC and bool(each), bool(each)))
    for code in code_of_definition(context, function):
        job = mention(call_origin(context, written, may_decorate=True), JobRole.REGISTERS, code)
        yield replace(job, names=names[:1], library=rule.library, schedules=schedules, in_worker=rule.in_worker)


def _of_call(context: FileContext, call: RuleMatch[JobCall], origin: Origin) -> Iterator[JobMention]:
    rule, site = call.rule, _with_name_place(context, call.rule, call.site)
    if isinstance(rule, JobTimer) and not _may_be_job(context, rule, site):
        return
    role = JobRole.SUGGESTS if isinstance(rule, JobTimer) else JobRole.REGISTERS
    names, times = _given(context, site, rule.name), _given(context, site, rule.schedule)

    def completed(job: JobMention, at: int = 0, count: int = 0) -> JobMention:
        schedules = _schedules(context, rule, site, _in_row(times, at, count), call.callee)
        sent = JobRole.SCHEDULES if schedules else JobRole.ENQUEUES
        return replace(
            job,
            role=sent if isinstance(rule, JobEnqueue) else role,
            names=job.names or without_shards(context.texts.of(_in_row(names, at, count))),
            events=context.texts.of(_given(context, site, rule.event)) if isinstance(rule, JobHandler) else (),
            library=rule.library,
            schedules=schedules,
            in_worker=rule.in_worker,
        )

    given = _given(context, site, rule.handler)
    if isinstance(rule, JobHandler) and rule.many:
        for key, value in members_of(context, given):
            for code in code_in(context, value):
                yield completed(replace(mention(origin, role, code), names=((key,),) if key else ()))
        return
    found = [(at, code) for at, value in enumerate(given) for code in code_in(context, value)]
    if rule.handler is None and isinstance(rule, JobHandler):
        found = last_code(context, site)
    elif rule.handler is None and isinstance(rule, JobTimer):
        owner = named_owner(site.file, site.call.owner)
        found = [(0, JobCode((each,), each)) for each in [Function(site.file, owner)] if owner != MODULE]
    count = len({at for at, _ in found})
    yield from (completed(mention(origin, role, code), at, count) for at, code in found)
    if not found and isinstance(rule, JobEnqueue):
        # The argument may be a task that an earlier call made by its name.
        made = context.made_along(given, JobEnqueue)
        named = tuple(name for each in made for name in context.texts.of(_given(context, each.site, each.rule.name)))
        yield completed(JobMention(origin, role, subjects=_referred(context, (*given, *call.callees)), names=named))


def _with_name_place(context: FileContext, rule: JobCall, site: Site) -> Site:
    """If a call leaves out the name that may come first, leave a gap there, so that the rule's positions fit."""
    if not (isinstance(rule, JobHandler) and rule.optional_name):
        return site
    first, last = (
        context.argument(site, FIRST),
        max(each.position or 0 for each in (FIRST, rule.handler, rule.schedule) if each),
    )
    is_other = cron_in(context, first) or any(type(each) is Function for each in first)
    if is_other or len(site.call.arguments) <= last:
        return replace(site, call=replace(site.call, arguments=(None, *site.call.arguments)))
    return site


def _given(context: FileContext, site: Site, place: ArgumentPlace | None) -> Values:
    return context.argument(site, place) if place else ()


def _in_row(values: Values, at: int, count: int) -> Values:
    """Of an argument's values in a loop over `count` rows of a table, pick those of one row."""
    return values if count < 2 or len(values) < 2 else values[at : at + 1] if len(values) == count else ()


def _referred(context: FileContext, values: Values) -> tuple[NodeId, ...]:
    """What values refer to a job by: its function, the object that registering it gave, or its message's class."""
    starts = (step for value in values for step in trail(value))
    found = ids_of(
        each.cls if isinstance(each, Instance) else each for each in starts if isinstance(each, Function | Instance)
    )
    for made in context.made_along(values, JobHandler):
        call: RuleMatch[JobCall] = RuleMatch(made.rule, made.site, made.callees)
        found += tuple(id for job in _of_call(context, call, context.origin(made.site)) for id in job.subjects)
    return found


def _schedules(
    context: FileContext, rule: JobCall, site: Site, times: Values, callee: Foreign | None = None
) -> PartialStrings:
    units = described(context, _given(context, site, rule.unit_argument))
    found = described(context, times, plain(units[0]).rpartition(".")[2].lower() if units else rule.unit)
    found = found or (parsed_cron(context, site, rule.schedule) if rule.schedule else ())
    named = options(context, {key: context.argument(site, keyword(key)) for key in rule.schedule_options})
    if found and named:
        return tuple((*each, " ", *named[0]) for each in found)
    found = found or named or (chained(context, callee) if rule.schedule_in_chain and callee else ())
    # An options record may hold no schedule at all, but a positional argument for one always is one.
    is_optional = any(type(each) is Literal and type(each.expression) is Record for each in times)
    is_required = rule.schedule_in_chain or (rule.schedule and rule.schedule.position is not None and not is_optional)
    return found or (PERIODIC if is_required else ())


def _may_be_job(context: FileContext, rule: JobTimer, site: Site) -> bool:
    """Whether a timer may run for as long as its program, and not just for one request, wait or screen."""
    file, owner = site.file, named_owner(site.file, site.call.owner)
    if file is not context.file or not matches(file.path, rule.files) or matches(file.path, rule.not_files):
        return False
    first, last = (1, file.line_count) if owner == MODULE else _lines(file.definitions[owner])
    if any(first <= each.call.start_line <= last for each in context.named(rule.unless_calls)):
        return False
    if rule.in_loop and not _runs_for_ever(file, owner):
        return False
    name = "" if owner == MODULE else file.definitions[owner].name
    return not matches(name.lower(), context.rules.joined(JobNames).not_jobs)


def _runs_for_ever(file: FileFacts, owner: int) -> bool:
    """Whether a function or a closure in it has an endless loop. One that gives a value only waits for that."""
    if owner == MODULE or file.definitions[owner].returns:
        return False
    inside = takewhile(lambda each: each.parent >= owner, islice(file.definitions, owner + 1, None))
    return any(each.traits & Trait.ENDLESS for each in (file.definitions[owner], *inside))


def _lines(definition: Definition) -> tuple[int, int]:
    return definition.start_line, definition.end_line


def find_job_classes(context: FileContext) -> Iterator[JobMention]:
    """Find the file's classes that are jobs, by a library's base class or by the name of one of the project's."""
    file = context.file
    for index, definition in enumerate(file.definitions):
        if definition.bases and not definition.traits & Trait.TEST:
            yield from _of_class(context, Class(file, index))


def _of_class(context: FileContext, cls: Class) -> Iterator[JobMention]:
    ancestors, own_bases = context.evaluator.members.lineage(cls)[1:], context.rules.joined(JobNames).own_bases
    foreign = [each for each in ancestors if type(each) is Foreign]
    fitting = [
        (rule, base) for base in foreign for rule in context.rules.all(JobClass) if matches(base.name, rule.bases)
    ]
    if not fitting and not any(type(each) is Class and matches(each.definition.name, own_bases) for each in ancestors):
        return
    for method in work_method(context, cls):
        role = JobRole.REGISTERS if fitting else JobRole.SUGGESTS
        job = mention(context.origin_of(cls.index), role, JobCode((method, *overrides(context, cls, method)), cls))
        messages = (each for _, base in fitting for given in base.arguments for each in given if type(each) is Class)
        subjects = (*ids_of([cls]), *ids_of(messages), *(job.handlers if method.definition.parent == cls.index else ()))
        # With no library to say otherwise, a job is taken to run in the workers.
        yield replace(job, subjects=subjects, in_worker=all(rule.in_worker for rule, _ in fitting))


def _of_settings(context: FileContext) -> Iterator[JobMention]:
    for rule in context.rules.all(JobSetting):
        if not context.packages.isdisjoint(rule.packages):
            for _, line, values in configured(context, {rule.name}):
                for code in (code for _, each in members_of(context, values) for code in code_in(context, each)):
                    job = mention(context.origin_at(MODULE, line), JobRole.REGISTERS, code)
                    yield replace(job, library=rule.library, in_worker=True)


def _of_default_export(context: FileContext) -> Iterator[JobMention]:
    """The jobs in an object such as `export default { scheduled() {} }`, whose functions a platform calls."""
    file, wanted = context.file, context.rules.joined(JobNames).exported_handlers
    for index in file.exports.get("default", ()) if wanted else ():
        written = file.bindings[index].value
        written = file.bindings[written.bindings[-1]].value if type(written) is Name and written.bindings else written
        for name in (each for each in wanted if type(written) is Record and each in written.keys):
            for value in fields_of(context, context.evaluator.evaluate(file, written), name):
                for code in code_in(context, value) if type(value) is Function else ():
                    job = mention(context.origin_at(MODULE, file.bindings[index].line), JobRole.REGISTERS, code)
                    yield replace(job, names=((name,),))
