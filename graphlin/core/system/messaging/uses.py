"""Finds the calls and tasks in one file that use a broker or a cache, and the topics that they name."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from graphlin.core.facts.expressions import Result
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.data.calls import argument_texts, call_origin, find_calls
from graphlin.core.system.data.clients import Connection, OpenedClient, connection_of
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, WorkerTask
from graphlin.core.system.messaging.rules import (
    BrokerCall,
    BrokerClient,
    CommandCall,
    MessagingNames,
    TaskQueue,
    TopicDeclaration,
    TopicObject,
)
from graphlin.core.system.packs.rules import (
    FIRST,
    UNTYPED,
    ArgumentPlace,
    CallRule,
    RuleSet,
    RuleTable,
    as_regex,
    matches,
)
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import PartialStrings, SettingRef, plain
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Relation


class BrokerUse(Struct, frozen=True):
    """A finding that code publishes to, consumes from, reads or writes a broker or a cache."""

    origin: Origin
    relation: Relation
    connection: Connection
    topics: PartialStrings = ()
    """The names that its topic may have. If none is known, the edge goes to the broker itself."""
    needs_client: bool = False
    """Whether it counts only in a service that is set up for the technology."""


def _wrappers(rules: RuleSet) -> str:
    """A regular expression for the names of the project's functions that may pass a topic on to a library."""
    patterns: set[str] = set()
    for pack in rules.packs:
        stated = [name for each in pack.rules if isinstance(each, MessagingNames) for name in each.wrappers]
        with_topic = (each for each in pack.rules if isinstance(each, BrokerCall) and each.topic)
        patterns.update(stated or (f"*{name}*" for each in with_topic for name in each.calls))
    return f"^(?:{'|'.join(map(as_regex, sorted(patterns)))})$"


def find_uses(context: FileContext) -> Iterator[BrokerUse]:
    uses = context.rules.table(BrokerCall)
    for call in find_calls(context, BrokerCall):
        if not call.rule.needs_keyword or call.rule.needs_keyword in (call.site.call.keywords or ()):
            yield _use(context, call, call_origin(context, call.site, may_decorate=True))
    for given in context.matching(CommandCall):
        for command in context.strings(given.site, FIRST):
            if rule := uses.match(f"{given.rule.methods_of}.{plain(command).lower()}"):
                call = RuleMatch(rule, given.site, given.callees)
                yield _use(context, call, call_origin(context, given.site), is_command=True)
    for site in context.helpers(context.rules.derived(_wrappers)):
        for call in context.matches_within(site, context.callees(site), uses):
            use = _use(context, call, call_origin(context, site, call.site))
            # The caller acts only where it is the one to name the topic.
            if use.topics != _topics(context, replace(call, site=Site(call.site.file, call.site.call))):
                yield use


def _use(context: FileContext, call: RuleMatch[BrokerCall], origin: Origin, is_command: bool = False) -> BrokerUse:
    rule, needs_client = call.rule, call.rule.needs_client or call.callee.name.startswith(UNTYPED)
    connection = connection_of(context, call.callees, BrokerClient, rule.technology)
    return BrokerUse(origin, rule.relation, connection, _topics(context, call, is_command), needs_client)


def _topics(context: FileContext, call: RuleMatch[BrokerCall], is_command: bool = False) -> PartialStrings:
    """Find the topic of a call to a broker, in its arguments or else in the queue object that it is called on."""
    rule = call.rule
    places = (rule.topic and ArgumentPlace(1),) if is_command else (rule.topic, *rule.topic_fallbacks)
    for wanted in filter(None, places):
        strings = argument_texts(context, call.site, wanted) or _declared_topic(context, call.site, wanted)
        if named := tuple(each for each in strings if plain(each) and not plain(each).isdecimal()):
            return named
        if not strings and not _is_no_topic(context, call.site, wanted):
            break
    made = next(context.made_along(call.callees, TopicObject), None)
    return argument_texts(context, made.site, made.rule.topic) if made else ()


def _is_no_topic(context: FileContext, site: Site, wanted: ArgumentPlace) -> bool:
    """Whether an argument is clearly not a topic, so that the topic should be looked for in another argument."""
    written, position = site.call.arguments, wanted.position
    is_opaque = position is not None and position < len(written) and written[position] is None
    patterns = context.rules.joined(MessagingNames).not_topics
    names = (each.name for each in context.argument(site, wanted) if type(each) is Foreign)
    return is_opaque or any(matches(name, patterns) for name in names)


def _declared_topic(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """Trace an argument such as `queue.Name` back to the call that declared the queue, and give the name there."""
    for step in (step for value in context.argument(site, wanted) for step in trail(value)):
        for rule in context.rules.all(TopicDeclaration):
            if type(step) is Foreign and step.site is not None and step.site.call.name in rule.calls:
                return argument_texts(context, step.site, rule.topic)
    return ()


def find_tasks(context: FileContext) -> Iterator[BrokerUse | WorkerTask]:
    """Find the background tasks, such as Celery's, that a file defines, and its calls that put tasks on a queue."""
    for match in context.matching(TaskQueue):
        rule, origin = match.rule, call_origin(context, match.site)
        if origin.owner != code_id(context.file, match.site.call.owner):
            yield WorkerTask(origin.owner)
            topics = _queue(context, rule, match.callee.site)
            yield BrokerUse(origin, Relation.CONSUMES, Connection(rule.technology), topics)
    for rule, senders in context.rules.derived(_senders):
        for sent in context.matches(senders):
            function = next((step for step in trail(sent.callee) if type(step) is Function), None)
            if usual := _queue_of_task(context, rule, function) if function else _queue(context, rule, None):
                origin, topics = call_origin(context, sent.site), argument_texts(context, sent.site, rule.topic)
                yield BrokerUse(origin, Relation.PUBLISHES, Connection(rule.technology), topics or usual)


def _senders(rules: RuleSet) -> list[tuple[TaskQueue, RuleTable[CallRule]]]:
    """Pair each task library's rule with a table that matches its calls to queue a task, such as `.delay()`."""
    tables = []
    for rule in rules.all(TaskQueue):
        by_name = CallRule(on=rule.on, bare=rule.bare, calls=rule.send_by_name)
        tables.append((rule, RuleTable([CallRule(on=("<function>*",), calls=rule.task_methods), by_name])))
    return tables


def _queue(context: FileContext, rule: TaskQueue, options: Site | None) -> PartialStrings:
    return (argument_texts(context, options, rule.topic) if options else ()) or ((rule.default_topic,),)


def _queue_of_task(context: FileContext, rule: TaskQueue, function: Function) -> PartialStrings:
    """The queue that a function's decorator gives it, or nothing if it is no task of this library."""
    file, decorators = function.file, context.rules.table(TaskQueue)
    for call in (file.calls[index] for index in function.definition.decorators):
        callees = context.evaluator.calls.callees(Site(file, call))
        if any(type(each) is Foreign and decorators.match(each.name) is rule for each in callees):
            inner = file.calls[call.callee.call] if type(call.callee) is Result else call
            return _queue(context, rule, Site(file, inner))
    return ()


def task_broker(system: SystemContext, rule: TaskQueue, runner: Part, clients: Sequence[OpenedClient]) -> ReachedPart:
    """The broker that a service's tasks go through: the one that an address names, else one that is deployed."""
    addresses = tuple(string for each in clients for string in each.connection.addresses)
    if rule.broker_variable:
        addresses = ((SettingRef(rule.broker_variable),), *addresses)
    schemes = (parse_address(system.expand(each, runner).text).scheme for each in addresses)
    named = next(filter(None, map(system.technologies.of_scheme, schemes)), None)
    deployed = (name for name in rule.brokers if any(part.technology == name for part in system.parts))
    return system.store(runner, named.name if named else next(deployed, rule.brokers[0]), addresses)


def task_workers(system: SystemContext, runners: Sequence[Part]) -> Sequence[Part]:
    """The services that run a task: the workers built from its folder, or else all that import it."""
    folders = {runner.folder for runner in runners}
    workers = [part for part in system.parts if part.folder is not None and part.folder in folders and part.is_worker]
    return workers or runners
