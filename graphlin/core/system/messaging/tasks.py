"""Finds background tasks, such as Celery's, the calls that send them, and the queues that they go through."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from msgspec import Struct

from graphlin.core.facts.expressions import Items, Record
from graphlin.core.facts.file import CallKind
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id, folders_of
from graphlin.core.link.values import Function, Literal, Site, Values, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.call_values import making_calls
from graphlin.core.system.data.calls import argument_texts, call_origin, value_texts
from graphlin.core.system.data.clients import Connection, OpenedClient
from graphlin.core.system.file_context import FileContext, RuleMatch, fields_of
from graphlin.core.system.messaging.configuration import configured
from graphlin.core.system.messaging.indirect import Decoration, decorated, decorations
from graphlin.core.system.messaging.rules import TaskQueue
from graphlin.core.system.messaging.uses import BrokerUse, is_passed
from graphlin.core.system.packs.rules import ArgumentPlace, CallRule, RuleSet, RuleTable, keyword
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import HOLE, PartialStrings, SettingRef, is_known, plain
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Relation

_UNKNOWN: PartialStrings = ((HOLE,),)


class TaskRoute(Struct, frozen=True):
    """A finding that a service's settings send the tasks whose names fit a pattern to a queue."""

    path: str
    technology: str
    pattern: str
    """It is empty for the default queue, which takes the tasks that fit no other."""
    topics: PartialStrings


def find_tasks(context: FileContext) -> Iterator[BrokerUse | TaskRoute]:
    """Find the background tasks that a file defines, its calls that put tasks on a queue, and its routes for them."""
    for function in decorated(context):
        for found in decorations(context, function, context.rules.table(TaskQueue)):
            origin = call_origin(context, found.site, may_decorate=True)
            topics, task = _declared(context, found, origin.owner)
            yield BrokerUse(origin, Relation.CONSUMES, Connection(found.rule.technology), topics, task=task)
    for rule, senders in context.rules.derived(_senders):
        yield from _sent(context, rule, context.matches(senders))
        if rule.sent_by_calling:
            yield from _called(context, rule)
        for name, _, values in configured(context, {*rule.default_settings, *rule.route_settings}):
            is_default = name in rule.default_settings
            routes = [("", context.texts.of(values))] if is_default else _routes(context, rule, values)
            yield from (TaskRoute(context.file.path, rule.technology, each, to or _UNKNOWN) for each, to in routes)


def _senders(rules: RuleSet) -> list[tuple[TaskQueue, RuleTable[CallRule]]]:
    """Pair each task library's rule with a table that matches its calls to queue a task, such as `.delay()`."""
    tables = []
    for rule in rules.all(TaskQueue):
        by_name = CallRule(on=rule.on, bare=rule.bare, calls=rule.send_by_name)
        tables.append((rule, RuleTable([CallRule(on=("<function>*",), calls=rule.task_methods), by_name])))
    return tables


def _sent(context: FileContext, rule: TaskQueue, sends: list[RuleMatch[CallRule]]) -> Iterator[BrokerUse]:
    """The uses that calls such as `task.delay()` make. In a chain such as `.s().set(queue=…)`, the last call counts."""
    chains = [making_calls(trail(sent.callee)) for sent in sends]
    continued = {site.call for calls in chains for site in calls}
    for sent, calls in zip(sends, chains, strict=True):
        if function := next((step for step in trail(sent.callee) if type(step) is Function), None):
            usual = _of_task(context, rule, function)
        else:
            names = map(plain, context.strings(sent.site, ArgumentPlace(0, rule.task_name.keywords)))
            usual = (), next(names, HOLE)
        if usual and sent.site.call not in continued:
            options = (each for each in (sent.site, *calls) if each.call.name not in rule.passing_methods)
            topics = next(filter(None, (_queue(context, rule, each) for each in options)), usual[0])
            origin = call_origin(context, sent.site)
            yield BrokerUse(origin, Relation.PUBLISHES, Connection(rule.technology), topics, task=usual[1])


def _called(context: FileContext, rule: TaskQueue) -> Iterator[BrokerUse]:
    """The uses that plain calls of tasks make, in a library where such a call puts the task on its queue."""
    for site in context.sites(chain(*context.outline.functions.values())):
        function = context.callees(site)[0]
        if (
            type(function) is Function
            and function.definition.decorators
            and (usual := _of_task(context, rule, function))
        ):
            origin = call_origin(context, site)
            yield BrokerUse(origin, Relation.PUBLISHES, Connection(rule.technology), usual[0], task=usual[1])


def _queue(context: FileContext, rule: TaskQueue, site: Site, place: ArgumentPlace | None = None) -> PartialStrings:
    """The queue that a call or a decorator names, if any. The task's own arguments are not searched."""
    if is_passed(site, place or rule.topic):
        return argument_texts(context, site, place or rule.topic) or _UNKNOWN
    return value_texts(context, context.evaluator.calls.argument(site, None, "**"), rule.topic.keywords)


def _declared(context: FileContext, found: Decoration[TaskQueue], id: str) -> tuple[PartialStrings, str]:
    """The queue that a task's decorator gives it, if any, and the task's name."""
    rule, options = found.rule, [each for each in found.options if each.call.kind != CallKind.DECORATOR]
    bases = tuple(base for each in options for base in context.argument(each, keyword("base")))
    inherited = (context.texts.of(context.evaluator.members.of_all(bases, name)) for name in rule.topic.keywords)
    given = (_queue(context, rule, each, rule.declared_topic) for each in options)
    names = (plain(name) for each in options for name in context.strings(each, rule.task_name))
    return next(filter(None, chain(given, inherited)), ()), next(filter(is_known, names), id)


def _of_task(context: FileContext, rule: TaskQueue, function: Function) -> tuple[PartialStrings, str] | None:
    """A function's queue and name as a task, or None if it is no task of this library."""
    for found in decorations(context, function, context.rules.table(TaskQueue)):
        if found.rule is rule:
            return _declared(context, found, code_id(function.file, function.index))
    return None


def _routes(context: FileContext, rule: TaskQueue, values: Values) -> list[tuple[str, PartialStrings]]:
    """Read routes that are written as dictionaries or as pairs. A router that is code may send any task anywhere."""
    found: list[tuple[str, PartialStrings]] = []
    pending, seen = list(values), set()
    while pending:
        value = pending.pop(0)
        written = value.expression if type(value) is Literal else None
        laid = containers.laid_out(context.evaluator, value) or ()
        items = [context.evaluator.evaluate(*each) for each in laid]
        if type(written) is Record:
            pairs = ((key, fields_of(context, (value,), key) if key else ()) for key in written.keys)
            found += [(key or "*", value_texts(context, route, rule.topic.keywords)) for key, route in pairs]
        elif len(items) == 2 and isinstance(pattern := containers.constant(items[0]), str):
            found.append((pattern, value_texts(context, items[1], rule.topic.keywords)))
        elif type(written) is not Items:
            found.append(("*", ()))
        elif written not in seen:
            seen.add(written)
            pending[:0] = context.texts.items(value) if type(value) is Literal else ()
    return found


def routed(
    system: SystemContext, rule: TaskQueue, routes: Sequence[TaskRoute], runner: Part, task: str
) -> PartialStrings:
    """The queue of a task that names none: that of its route in the service's settings, or else the default."""
    # Services that are built from one folder share its settings, whichever of them imports the file.
    own = [
        each
        for each in routes
        if each.technology == rule.technology
        and any(part.folder == runner.folder for part in system.runners_of_file(each.path))
    ]
    names = _task_names(system, runner, task)
    fitting = (each for each in own if each.pattern and any(fnmatchcase(name, each.pattern) for name in names))
    if route := min(fitting, key=lambda each: "*" in each.pattern, default=None):
        return route.topics
    if HOLE in task and any(each.pattern for each in own):
        return ()
    return tuple(topic for each in own if not each.pattern for topic in each.topics) or ((rule.default_topic,),)


def _task_names(system: SystemContext, runner: Part, task: str) -> list[str]:
    """The names that a task may have. By default it is its module's, which depends on where imports start."""
    if not task.startswith("function:"):
        return [task]
    path, _, function = task.removeprefix("function:").partition("#")
    module = path.rpartition(".")[0].removesuffix("/__init__")
    roots = (
        each for each in (*folders_of(path), "") if each == runner.folder or f"{each}/__init__.py" not in system.files
    )
    return [f"{module.removeprefix(root).strip('/').replace('/', '.')}.{function.rpartition('.')[2]}" for root in roots]


def task_broker(
    system: SystemContext, rule: TaskQueue, runner: Part, clients: Sequence[OpenedClient], used: Sequence[str]
) -> ReachedPart | None:
    """The broker that a service's tasks go through: the one that an address names, else one deployed or `used`."""
    addresses = tuple(string for each in clients for string in each.connection.addresses)
    if rule.broker_variable:
        addresses = ((SettingRef(rule.broker_variable),), *addresses)
    schemes = (parse_address(system.expand(each, runner).text).scheme for each in addresses)
    named = next(filter(None, map(system.technologies.of_scheme, schemes)), None)
    deployed = (name for name in rule.brokers if any(part.technology == name for part in system.parts))
    others = iter(used) if rule.needs_client else chain(deployed, used, rule.brokers)
    technology = named.name if named else next(others, None)
    return system.store(runner, technology, addresses) if technology else None


def task_workers(system: SystemContext, runners: Sequence[Part]) -> Sequence[Part]:
    """The services that run a task: the workers built from its folder, or else all that import it."""
    folders = {runner.folder for runner in runners}
    workers = [part for part in system.parts if part.folder is not None and part.folder in folders and part.is_worker]
    return workers or runners
