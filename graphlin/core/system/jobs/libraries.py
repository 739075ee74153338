"""Finds the jobs that one file registers, schedules or enqueues through a library that the packs describe."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE, Name, Record, Result
from graphlin.core.facts.file import CallKind
from graphlin.core.link.values import Foreign, Function, Instance, Literal, Module, Site, Values, trail
from graphlin.core.system.call_values import making_calls
from graphlin.core.system.data.calls import call_origin, decorated_definition, find_calls, named_owner
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, fields_of
from graphlin.core.system.jobs.findings import JobMention, JobRole, mention
from graphlin.core.system.jobs.handlers import JobCode, code_in, code_of_definition, is_abstract, last_code, members_of
from graphlin.core.system.jobs.rules import (
    JobCall,
    JobEnqueue,
    JobExports,
    JobHandler,
    JobNames,
    JobSetting,
    JobTimer,
)
from graphlin.core.system.jobs.schedules import PERIODIC, chained, cron_in, described, options, parsed_cron
from graphlin.core.system.jobs.timers import is_lasting_timer, serves_one_caller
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
    yield from _of_exports(context)
    yield from _of_default_export(context)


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
    if isinstance(rule, JobTimer) and not is_lasting_timer(context, rule, site):
        return
    role = JobRole.SUGGESTS if isinstance(rule, JobTimer) else JobRole.REGISTERS
    naming = next(iter(making_calls(trail(call.callee))), site) if rule.name_in_chain else site
    names, times = _given(context, naming, rule.name), _given(context, site, rule.schedule)

    def completed(job: JobMention, at: int = 0, count: int = 0) -> JobMention:
        schedules = _schedules(context, rule, site, _in_row(times, at, count), call.callee)
        if isinstance(rule, JobEnqueue) and rule.triggers:
            schedules = _triggers(context, rule, site)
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
    if isinstance(rule, JobEnqueue) and rule.triggers and site.call.type_arguments:
        given = context.evaluator.evaluate(site.file, site.call.type_arguments[0])
    if isinstance(rule, JobHandler) and rule.many:
        for key, value in members_of(context, given):
            for code in code_in(context, value):
                yield completed(replace(mention(origin, role, code), names=((key,),) if key else ()))
        return
    found = _code_of_call(context, rule, site, given)
    count = len({at for at, _ in found})
    yield from (completed(mention(origin, role, code), at, count) for at, code in found)
    if not found and isinstance(rule, JobEnqueue):
        # The argument may be a task that an earlier call made by its name.
        made = context.made_along(given, JobEnqueue)
        named = tuple(name for each in made for name in context.texts.of(_given(context, each.site, each.rule.name)))
        yield completed(JobMention(origin, role, subjects=_referred(context, (*given, *call.callees)), names=named))


def _code_of_call(context: FileContext, rule: JobCall, site: Site, given: Values) -> list[tuple[int, JobCode]]:
    """The code of the jobs that a call is about, each with the position of its value in the handler's argument."""
    found = [(at, code) for at, value in enumerate(given) for code in code_in(context, value)]
    if isinstance(rule, JobTimer):
        if rule.handler is None and (owner := named_owner(site.file, site.call.owner)) != MODULE:
            return [(0, JobCode.of(Function(site.file, owner)))]
        return [(at, code) for at, code in found if not serves_one_caller(context, code.subject.definition.name)]
    if not isinstance(rule, JobHandler):
        return found
    if rule.handler is None:
        first = site.call.arguments[0] if len(site.call.arguments) == 1 else None
        if rule.schedule == FIRST and type(first) is Result and not last_code(context, site):
            # In Go one call may give both the schedule and the job, as in `AddJob(daily(purge))`.
            site = Site(site.file, site.file.calls[first.call], site.frame)
        # A call that is given an interface's method only passes on what is registered elsewhere.
        return [(at, code) for at, code in last_code(context, site) if not all(map(is_abstract, code.handlers))]
    # A handler that is passed a function only wraps it, as to take a lock.
    passed = [each for _, each in members_of(context, _given(context, site, rule.arguments)) if type(each) is Function]
    return [(at, JobCode((*code.handlers, passed[0]), passed[0])) for at, code in found] if passed else found


def _with_name_place(context: FileContext, rule: JobCall, site: Site) -> Site:
    """If a call leaves out the name that may come first, leave a gap there, so that the rule's positions fit."""
    if not (isinstance(rule, JobHandler) and rule.optional_name):
        return site
    first = context.argument(site, FIRST)
    last = max(each.position or 0 for each in (FIRST, rule.handler, rule.schedule) if each)
    is_other = cron_in(context, first) or any(type(each) is Function for each in first)
    if is_other or len(site.call.arguments) <= last:
        return replace(site, call=replace(site.call, arguments=(None, *site.call.arguments)))
    return site


def _given(context: FileContext, site: Site, place: ArgumentPlace | None) -> Values:
    return context.argument(site, place) if place else ()


def _in_row(values: Values, at: int, count: int) -> Values:
    """Of an argument's values in a loop over `count` rows of a table, pick those of one row."""
    if count < 2 or len(values) < 2:
        return values
    return values[at : at + 1] if len(values) == count else ()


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


def _triggers(context: FileContext, rule: JobEnqueue, site: Site) -> PartialStrings:
    """The schedule of a job whose trigger is built apart from it. A function's jobs and triggers pair off in order."""
    owner = named_owner(site.file, site.call.owner)
    jobs, triggers = (
        sorted(
            (each for each in context.named(names) if named_owner(each.file, each.call.owner) == owner),
            key=lambda each: each.call.start_line,
        )
        for names in (rule.calls, rule.triggers)
    )
    if site not in jobs or len(jobs) not in (1, len(triggers)):
        return ()
    own = triggers if len(jobs) == 1 else [triggers[jobs.index(site)]]
    return tuple(each for trigger in own for each in described(context, context.argument(trigger, FIRST)) or PERIODIC)


def _of_exports(context: FileContext) -> Iterator[JobMention]:
    """The functions that a file exports for a library to load, as Temporal loads a module of workflows."""
    for rule in context.rules.all(JobExports):
        if not context.packages.isdisjoint(rule.packages) and matches(context.file.path.lower(), rule.files):
            for _, each in members_of(context, (Module(context.file),)):
                if type(each) is Function and each.file is context.file:
                    job = mention(context.origin_of(each.index), JobRole.REGISTERS, JobCode.of(each))
                    yield replace(job, library=rule.library, in_worker=True)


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
