"""Celery: a task consumes its queue, and `delay` publishes to it. The broker is whatever the settings name."""

from collections.abc import Iterator, Sequence

from graphlin.core.facts.expressions import Result
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.data.calls import acting, option
from graphlin.core.system.data.clients import Client, Connected, Connection
from graphlin.core.system.file_context import FileContext, Origin, Task
from graphlin.core.system.messaging.findings import Use
from graphlin.core.system.messaging.rules import CONSUMES, PUBLISHES
from graphlin.core.system.parts import Part
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import PartialStrings, Variable
from graphlin.core.system.system_context import Located, SystemContext

CELERY = "celery"
CLIENTS = [Client("celery", "Celery", CELERY, Argument(None, "broker broker_url"))]
_DEFAULT_QUEUE: PartialStrings = (("celery",),)
_QUEUE = Argument(None, "queue")
_TASK = RuleTable([Rule("celery*", "task shared_task task() shared_task()")])
_SENDS = RuleTable([Rule("<function>*", "delay apply_async delay_on_commit s si"), Rule("celery*", "send_task")])
_SETTINGS = ("CELERY_BROKER_URL", "BROKER_URL", "broker_url")
_BROKERS = ("rabbitmq", "redis")


def find_celery(context: FileContext) -> Iterator[Use | Connected | Task]:
    file, evaluator = context.file, context.evaluator
    for match in context.matches(_TASK):
        origin = acting(context, match.site)
        if origin.owner != code_id(file, match.site.call.owner):
            queues = option(context, match.callee.site, _QUEUE) if match.callee.site else ()
            yield Task(origin.owner)
            yield Use(origin, CONSUMES, Connection(CELERY), queues or _DEFAULT_QUEUE)
    for match in context.matches(_SENDS):
        function = next((step for step in trail(match.callee) if type(step) is Function), None)
        if usual := _queues(context, function) if function else _DEFAULT_QUEUE:
            yield Use(
                acting(context, match.site), PUBLISHES, Connection(CELERY), option(context, match.site, _QUEUE) or usual
            )
    for name in _SETTINGS:
        for index in (*file.exports.get(name, ()), *(store.binding for store in file.stores.get(name, ()))):
            line = file.bindings[index].line
            addresses = context.texts.of(evaluator.binding(file, index, None))
            if addresses and (name != "BROKER_URL" or "celery" in file.path or "settings" in file.path):
                yield Connected(
                    Origin(file.path, code_id(file), (context.cite(file, line, line),)), Connection(CELERY, addresses)
                )


def _queues(context: FileContext, function: Function) -> PartialStrings:
    """None for a function that is no task."""
    file, evaluator = function.file, context.evaluator
    for call in (file.calls[index] for index in function.definition.decorators):
        if any(type(each) is Foreign and _TASK.match(each.name) for each in evaluator.calls.callees(Site(file, call))):
            inner = file.calls[call.callee.call] if type(call.callee) is Result else call
            return option(context, Site(file, inner), _QUEUE) or _DEFAULT_QUEUE
    return ()


def celery_broker(system: SystemContext, runner: Part, made: Sequence[Connected]) -> Located:
    """Celery lets `CELERY_BROKER_URL` override the code, and falls back on RabbitMQ."""
    addresses = ((Variable(_SETTINGS[0]),), *(phrase for each in made for phrase in each.connection.addresses))
    schemes = (
        system.technologies.of_scheme(parse_address(system.expand(each, runner).text).scheme) for each in addresses
    )
    deployed = (name for name in _BROKERS if any(part.technology == name for part in system.parts))
    named = next(filter(None, schemes), None)
    return system.store(runner, named.name if named else next(deployed, _BROKERS[0]), addresses)


def celery_workers(system: SystemContext, runners: Sequence[Part]) -> Sequence[Part]:
    """The web service imports a task only to send it. A worker finds tasks by itself, so it need not import them."""
    folders = {runner.folder for runner in runners}
    workers = [part for part in system.parts if part.folder is not None and part.folder in folders and part.is_worker]
    return workers or runners
