"""Finds jobs that no known library registers: by a cron expression beside a handler, or by the project's own names."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Defined, Expression, Items, Record, Result, Spread, Text
from graphlin.core.facts.file import CallKind, FileFacts, Trait
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.reach import arguments_of, references
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Value, Values
from graphlin.core.system.call_values import labelled_arguments, written_values
from graphlin.core.system.data.calls import as_written, call_origin, decorated_definition, line_origin, match_call
from graphlin.core.system.definitions import decorator_sites, ids_of
from graphlin.core.system.file_context import FileContext, Origin, fields_of, listed
from graphlin.core.system.jobs.findings import JobMention, JobRole, mention
from graphlin.core.system.jobs.handlers import JobCode, code_in, code_of_definition, last_code
from graphlin.core.system.jobs.rules import JobCall, JobNames
from graphlin.core.system.jobs.schedules import PERIODIC, cron_in, described, is_cron, options
from graphlin.core.system.messaging.indirect import decorated, wrapper_test
from graphlin.core.system.messaging.uses import is_topic
from graphlin.core.system.packs.rules import FIRST, matches
from graphlin.core.system.strings import PartialStrings, is_name, plain
from graphlin.model.ids import NodeId

OWN = "own"
"""The library of the jobs that a project registers with machinery of its own."""
_Fields = list[tuple[str, Values]]
"""The arguments of a call or the entries of a table's row, each with its key or with none."""


def find_own_jobs(context: FileContext) -> Iterator[JobMention]:
    names, known = context.rules.joined(JobNames), context.rules.table(JobCall)
    for site in context.sites(listed(context.outline.written, context.rules.derived(wrapper_test))):
        callees = context.callees(site)
        is_known = match_call(known, site, callees)
        if not is_known and site.call.kind <= CallKind.NEW and decorated_definition(site) == site.call.owner:
            yield from _of_call(context, site, callees)
    for function in decorated(context):
        for site in decorator_sites(function):
            if matches(site.call.name.lower(), names.own_decorators) and _is_own(context.callees(site)):
                for code in code_of_definition(context, function):
                    job = mention(call_origin(context, site, may_decorate=True), JobRole.SUGGESTS, code)
                    yield _completed(context, replace(job, in_worker=True), _fields(context, site))
    for site in context.named(names.own_senders):
        yield from _of_sender(context, site)
    if any(matches(each.lower(), names.tables_in) for each in (context.file.path, *context.packages)):
        for owner, line, row in _rows(context.file):
            yield from _of_row(context, row, line_origin(context, line, owner))


def _of_sender(context: FileContext, site: Site) -> Iterator[JobMention]:
    """The job that a call of the project's own enqueues, known by its class, message, name or queue."""
    if called := [each for each in context.callees(site) if type(each) is Function]:
        fields, receivers = _fields(context, site), _receivers(context, site)
        given = (each for _, values in fields for each in values)
        classes = _classes((*receivers, *(each.receiver for each in called), *given))
        named = _queue_name(context, receivers) or _name(context, fields)
        origin = call_origin(context, site)
        for task in _built_tasks(context, site, fields):
            yield replace(mention(origin, JobRole.SUGGESTS, JobCode.of(task)), library=OWN)
            classes += ids_of([task])
        yield JobMention(origin, JobRole.ENQUEUES, subjects=classes, names=named, library=OWN)


def _built_tasks(context: FileContext, site: Site, fields: _Fields) -> list[Function]:
    """The closure in a task that another function builds for a call, as in `Enqueue(tasks.Welcome(user))`."""
    names = context.rules.joined(JobNames)
    if [type(each) for each in site.call.arguments] != [Result] or site.call.name not in names.own_task_senders:
        return []
    held = (each for key, values in fields if not key or key.lower() in names.handler_keys for each in values)
    return [each for each in held if type(each) is Function and each.definition.traits & Trait.ANONYMOUS]


def _receivers(context: FileContext, site: Site) -> Values:
    callee = site.call.callee
    return context.evaluator.evaluate(site.file, callee.base) if type(callee) is Attribute else ()


def _classes(values: Iterable[Value | None]) -> tuple[NodeId, ...]:
    return ids_of(
        each.cls if isinstance(each, Instance) else each for each in values if isinstance(each, Instance | Class)
    )


def _queue_name(context: FileContext, values: Values) -> PartialStrings:
    """The name that one of the project's queues was made with, as in `createQueue("mail")`."""
    for value in values:
        frame = value.frame if type(value) is Literal else None
        made = value.site if type(value) is Instance else frame.site if frame else None
        if made and matches(made.call.name.lower(), context.rules.joined(JobNames).own_queues):
            return context.strings(made, FIRST)[:1]
    return ()


def _is_own(callees: Values) -> bool:
    return not any(type(each) is Foreign and each.certain for each in callees)


def _of_call(context: FileContext, site: Site, callees: Values) -> Iterator[JobMention]:
    """The job of a call that takes a handler, and either takes a cron expression or is named like a registrar."""
    names = context.rules.joined(JobNames)
    # A library that is copied into the project is known by the name that it is imported under.
    written = [each.definition.name.lower() for each in callees if type(each) is Function]
    written += [as_written(site.file, site.call.callee).name.lower()] if _is_own(callees) else []
    is_scheduler, is_subscriber, is_registrar = (
        any(matches(each, patterns) for each in written)
        for patterns in (names.own_schedulers, names.own_subscribers, names.own_registrars)
    )
    if is_subscriber:
        yield from _of_subscriber(context, site)
        return
    is_registrar |= is_scheduler
    if not (is_registrar or _is_given_function(context, site)):
        return
    fields = _fields(context, site)
    has_cron = any(cron_in(context, values) for _, values in fields)
    if not (has_cron or is_registrar):
        return
    found = [code for _, code in last_code(context, site)]
    # A call that takes nothing but handlers makes a job of each.
    given = [
        [code for each in values if type(each) is Function for code in code_in(context, each)] for _, values in fields
    ]
    for code in [code for codes in given for code in codes] if all(given) else found:
        job = mention(call_origin(context, site), JobRole.SCHEDULES if has_cron else JobRole.SUGGESTS, code)
        job = _completed(context, job, fields) if len(found) == 1 else job
        yield replace(job, schedules=PERIODIC) if is_scheduler and not job.schedules else job


def _of_subscriber(context: FileContext, site: Site) -> Iterator[JobMention]:
    """The job of a call that takes an event and its listener. The event is a name, an object or an object's name."""
    for event in site.call.arguments[:1] if site.call.arguments[1:] else ():
        values = context.argument(site, FIRST)
        named_by = _receivers(context, Site(site.file, site.file.calls[event.call])) if type(event) is Result else ()
        for _, code in last_code(context, site):
            job = mention(call_origin(context, site), JobRole.SUGGESTS, code)
            yield replace(job, messages=_classes((*values, *named_by)), events=context.texts.of(values), library=OWN)


def _is_given_function(context: FileContext, site: Site) -> bool:
    """Whether a call plainly takes a function and something else. Evaluating every argument would be slow."""
    written = arguments_of(site.call)
    return len(written) > 1 and (
        Defined in map(type, written) or bool(references(context.evaluator, site.file, written))
    )


def _fields(context: FileContext, site: Site) -> _Fields:
    """A call's arguments, followed by the fields of those that are options."""
    argument, fields = context.evaluator.calls.argument, labelled_arguments(context, site)
    for holder in [each for _, values in fields for each in values]:
        if type(holder) is Literal and type(holder.expression) is Record:
            fields += [(key, fields_of(context, (holder,), key)) for key in holder.expression.keys if key]
        elif type(holder) is Instance and holder.site:
            fields += [(key, argument(holder.site, None, key)) for key in holder.site.call.keywords or ()]
    return fields


def _completed(context: FileContext, job: JobMention, fields: _Fields) -> JobMention:
    """Add the name and the schedule that a job's arguments or fields give."""
    names = _queue_name(context, fields[0][1] if fields else ()) or _name(context, fields)
    return replace(job, names=names, library=OWN, schedules=_schedule(context, fields))


def _name(context: FileContext, fields: _Fields) -> PartialStrings:
    """The name among a job's fields, or else among its first two arguments."""
    keyed = (values for name in context.rules.joined(JobNames).name_keys for key, values in fields if key == name)
    texts = map(context.texts.of, (*keyed, *(values for key, values in fields[:2] if not key)))
    return next((each for each in texts if len(each) == 1 and is_topic(plain(each[0])) and not is_cron(each[0])), ())


def _schedule(context: FileContext, fields: _Fields) -> PartialStrings:
    if crons := tuple(each for _, values in fields for each in cron_in(context, values)):
        return crons
    given = {key: values for key, values in fields if key in context.rules.joined(JobNames).schedule_keys}
    whole = [each for each in described(context, next(iter(given.values()), ())) if not is_name(plain(each))]
    return tuple(whole) or options(context, given) or (PERIODIC if given else ())


def _rows(file: FileFacts) -> Iterator[tuple[int, int, Record | Items]]:
    """List the records and tuples that a file writes, each with its function and the line of its statement."""
    pending = list(written_values(file))
    pending += [(each, call.owner, call.start_line) for call in file.calls for each in (call.keywords or {}).values()]
    seen: set[Expression] = set()
    for written, owner, line in pending:
        if type(written) is Spread:
            pending.append((written.base, owner, line))
        elif isinstance(written, Record | Items) and written not in seen and not is_inline_test(file, owner):
            seen.add(written)
            parts = written.values if isinstance(written, Record) else written.items
            pending += [(each, owner, line) for each in parts]
            yield owner, line, written


def _of_row(context: FileContext, row: Record | Items, origin: Origin) -> Iterator[JobMention]:
    """The job of a row that has a handler and a schedule or name, as in Celery's `beat_schedule`."""
    names = context.rules.joined(JobNames)
    if isinstance(row, Record):
        entries = [(key or "", each) for key, each in zip(row.keys, row.values, strict=True)]
        handler = next((each for key, each in entries if key in names.handler_keys), None)
    else:
        entries = [("", each) for each in row.items[:2]]
        starts_with_cron = entries[1:] and type(first := row.items[0]) is Text and is_cron((first.value or "",))
        handler = row.items[1] if starts_with_cron else None
    if handler is None:
        return
    fields = [(key, context.evaluator.evaluate(context.file, each)) for key, each in entries]
    values, schedules = context.evaluator.evaluate(context.file, handler), _schedule(context, fields)
    is_defined_here = matches(context.file.path.lower(), names.definitions_in) and Function in map(type, values)
    if not (schedules or (is_defined_here and _name(context, fields))):
        return
    in_worker = not context.packages.isdisjoint(names.queue_packages)
    role = JobRole.SCHEDULES if in_worker or any(map(is_cron, schedules)) else JobRole.SUGGESTS
    found = [code for each in values for code in code_in(context, each)]
    if len(found) == 1:
        yield _completed(context, replace(mention(origin, role, found[0]), in_worker=in_worker), fields)
    elif len(values) == 1 and (named := context.texts.of(values)):
        yield JobMention(origin, JobRole.SCHEDULES, names=named, library=OWN, schedules=schedules)
