"""Finds the uses of caches and brokers, and draws them with their topics."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphlin.core.system.data.calls import argument_texts, call_origin, line_origin
from graphlin.core.system.data.clients import Connection, OpenedClient, StoreLocator, find_clients
from graphlin.core.system.data.conventions.django import cache_settings
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, WorkerTask
from graphlin.core.system.messaging.configuration import configured, texts_within
from graphlin.core.system.messaging.indirect import subclass_matches
from graphlin.core.system.messaging.rules import BrokerClient, BrokerSetting, BrokerTraits, MessagingNames, TaskQueue
from graphlin.core.system.messaging.tasks import TaskRoute, find_tasks, routed, task_broker, task_workers
from graphlin.core.system.messaging.uses import BrokerUse, Listening, find_listeners, find_uses, is_topic
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import PartialStrings, interpolated, is_known, is_name, plain
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Kind, Relation

_SPLIT_BY_SPRING = re.compile(r"^#\{'([^']*)'\.split\(.*")

Finding = BrokerUse | Listening | OpenedClient | WorkerTask | TaskRoute


class PlacedUse(NamedTuple):
    """A use of a broker or a cache by one service, with the store that it reaches and the topic's name, if known."""

    use: BrokerUse
    runner: Part
    store: ReachedPart
    topic: str


def find_messaging(context: FileContext) -> Iterator[Finding]:
    yield from find_clients(context, BrokerClient)
    for call in subclass_matches(context, context.rules.table(BrokerClient)):
        addresses = argument_texts(context, call.site, call.rule.address)
        yield OpenedClient(call_origin(context, call.site), Connection(call.rule.technology, addresses))
    yield from find_listeners(context)
    yield from find_tasks(context)
    yield from _configured_clients(context)
    for technology in context.rules.joined(MessagingNames).django_caches:
        yield from cache_settings(context, technology)
    yield from find_uses(context)


def _configured_clients(context: FileContext) -> Iterator[OpenedClient]:
    """The connections that the file's settings make a framework open."""
    rules = [rule for rule in context.rules.all(BrokerSetting) if matches(context.file.path, rule.files)]
    for name, line, values in configured(context, {name for rule in rules for name in (rule.name, *rule.other_names)}):
        for rule in (each for each in rules if name == each.name or name in each.other_names):
            origin = line_origin(context, line)
            if rule.containing is None:
                if addresses := context.texts.of(values):
                    yield OpenedClient(origin, Connection(rule.technology, addresses))
                break
            held = texts_within(context, values)
            if not rule.containing or any(rule.containing in plain(each).lower() for each in held):
                yield OpenedClient(origin, Connection(rule.technology))


def draw_messaging(findings: Sequence[Finding], system: SystemContext, drawing: Drawing) -> list[PlacedUse]:
    task_queues = {rule.technology: rule for rule in reversed(system.rules.all(TaskQueue))}
    clients = [each for each in findings if type(each) is OpenedClient]
    stores = StoreLocator(system, (each for each in clients if each.connection.technology not in task_queues))
    apps = StoreLocator(system, (each for each in clients if each.connection.technology in task_queues))
    routes = [each for each in findings if type(each) is TaskRoute]
    listening = {
        (runner, each.technology, each.is_this_one)
        for each in findings
        if type(each) is Listening
        for runner in system.runners(each.origin)
    }
    elsewhere = {
        (runner, technology) for runner, technology, _ in listening if (runner, technology, True) not in listening
    }
    placed: list[PlacedUse] = []
    for use in (each for each in findings if type(each) is BrokerUse):
        runners, technology = system.runners(use.origin), use.connection.technology
        task_queue = task_queues.get(technology)
        for runner in task_workers(system, runners) if task_queue and use.relation is Relation.CONSUMES else runners:
            if use.needs_listener and (runner, technology) in elsewhere:
                continue
            topics = use.topics
            if task_queue:
                topics = topics or routed(system, task_queue, routes, runner, use.task)
                used = [each for each in task_queue.brokers if stores.made_by(runner, each)]
                if (store := task_broker(system, task_queue, runner, apps.made_by(runner, technology), used)) is None:
                    continue
            elif not use.needs_client or stores.made_by(runner, technology) or _is_enabled(system, runner, technology):
                store = stores.locate(runner, use.connection, use.origin.path)
            else:
                continue
            names = _topic_names(system, technology, topics, runner)
            placed += [PlacedUse(use, runner, store, name) for name in names or [""]]
    # A list that is read by range and never popped is plain data, so pushing to it is a write.
    popped = {(store.part, name) for use, _, store, name in placed if use.relation is Relation.CONSUMES}
    lists = {(store.part, name) for use, _, store, name in placed if use.relation is Relation.READS and name} - popped
    named = {(use.origin.evidence[-1], runner) for use, runner, _, name in placed if name}
    for use, runner, store, name in placed:
        origin, relation = use.origin, use.relation
        if relation is Relation.READS or (store.part, name) in lists:
            drawing.access(origin, runner, Relation.WRITES if relation is Relation.PUBLISHES else relation, store)
        elif name:
            drawing.access(origin, runner, relation, store, drawing.held(origin, store, Kind.TOPIC, name))
        elif (origin.evidence[-1], runner) not in named:
            drawing.access(origin, runner, relation, store)
    _draw_schedulers([each for each in placed if each.use.connection.technology in task_queues], system, drawing)
    stores.draw_unused(drawing)
    return placed


def _draw_schedulers(tasks: Sequence[PlacedUse], system: SystemContext, drawing: Drawing) -> None:
    """Link each process such as `celery beat` to the broker of the tasks that are built from its folder."""
    for scheduler in (part for part in system.parts if part.is_scheduler and part.evidence):
        origin = Origin(scheduler.evidence[0].path, scheduler.id, scheduler.evidence[:1])
        for _, runner, store, _ in tasks:
            if runner.folder == scheduler.folder and (scheduler, store.part) not in drawing.connected:
                drawing.access(origin, scheduler, Relation.DEPENDS_ON, store)


def _traits(system: SystemContext, technology: str) -> list[BrokerTraits]:
    return [each for each in system.rules.all(BrokerTraits) if each.technology in ("", technology)]


def _is_enabled(system: SystemContext, runner: Part, technology: str) -> bool:
    """Whether a service's settings make its framework connect to this broker or cache, with no code to show it."""
    return any(matches(key, each.enabled_by) for each in _traits(system, technology) for key in system.settings(runner))


def filled_in(system: SystemContext, strings: PartialStrings, runner: Part) -> list[str]:
    """Fill a service's settings into strings, and then into the placeholders such as `${orders.topic}` in them."""
    return [system.expand(interpolated(system.expand(each, runner).text), runner).text for each in strings]


def _topic_names(system: SystemContext, technology: str, topics: PartialStrings, runner: Part) -> list[str]:
    """Work out the topic names in one use of a broker, by filling in the settings of the service that runs it."""
    texts = filled_in(system, topics, runner)
    # One setting may list several topics, which the code splits at the commas.
    texts = [_SPLIT_BY_SPRING.sub(lambda found: found[1].replace(" ", ""), text) for text in texts]
    texts = [each for text in texts for each in (text.split(",") if is_name(text) else (text,))]
    paths = tuple(pattern for each in _traits(system, technology) for pattern in each.topic_paths)
    names = [text.rpartition("/")[2] if matches(text, paths) else text for text in texts]
    return [name for name in dict.fromkeys(names) if is_known(name) and is_name(name) and is_topic(name)]
