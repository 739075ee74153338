"""Libraries such as Celery, in which a decorated function consumes a queue and sending it publishes there."""

from collections.abc import Iterator, Sequence

from graphlin.core.facts.expressions import Result
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.data.calls import argument_texts, call_origin
from graphlin.core.system.data.clients import Connection, OpenedClient
from graphlin.core.system.file_context import FileContext, WorkerTask
from graphlin.core.system.messaging.rules import TaskQueue
from graphlin.core.system.messaging.uses import BrokerUse
from graphlin.core.system.packs.calls import CallRule, RuleTable
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import PartialStrings, SettingRef
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Relation


def find_tasks(context: FileContext) -> Iterator[BrokerUse | WorkerTask]:
    """The tasks that a file defines, and its calls that send tasks."""
    for match in context.matches(context.rules.table(TaskQueue)):
        rule, origin = match.rule, call_origin(context, match.site)
        if origin.owner != code_id(context.file, match.site.call.owner):
            yield WorkerTask(origin.owner)
            yield BrokerUse(
                origin, Relation.CONSUMES, Connection(rule.technology), _queue(context, rule, match.callee.site)
            )
    for rule, senders in context.rules.derived(_senders):
        for sent in context.matches(senders):
            function = next((step for step in trail(sent.callee) if type(step) is Function), None)
            if usual := _queue_of_task(context, rule, function) if function else _queue(context, rule, None):
                topics = argument_texts(context, sent.site, rule.topic) or usual
                yield BrokerUse(
                    call_origin(context, sent.site), Relation.PUBLISHES, Connection(rule.technology), topics
                )


def _senders(rules: RuleSet) -> list[tuple[TaskQueue, RuleTable[CallRule]]]:
    """Each task queue, with a table of the calls that send its tasks."""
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
