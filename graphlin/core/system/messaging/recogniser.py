"""Finds the calls to caches and brokers, and draws them with their topics."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from graphlin.core.link.values import Foreign, Site, trail
from graphlin.core.system.data.calls import Known, Library, acting, option
from graphlin.core.system.data.clients import Connected, Stores, connection_of, find_clients
from graphlin.core.system.data.libraries.django import cache_settings
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, Task
from graphlin.core.system.messaging import brokers, celery, redis
from graphlin.core.system.messaging.findings import Use
from graphlin.core.system.messaging.rules import CONSUMES, PUBLISHES, READS, WRITES, Act, at
from graphlin.core.system.parts import Part
from graphlin.core.system.recogniser import Recogniser
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import PartialStrings, interpolated, is_known, plain
from graphlin.core.system.system_context import Located, SystemContext
from graphlin.model.graph import Kind

_CLIENTS = Library([*redis.CLIENTS, *brokers.CLIENTS, *celery.CLIENTS])
_CHANNELS = Library([*redis.CHANNELS, *brokers.CHANNELS])
_ACTS = Library([*redis.ACTS, *brokers.ACTS])
_WRAPPER = r"publish|produce|enqueue|subscribe|consume|listen|^(send|emit|push)"
_NO_NAME = re.compile(r"^(context|time)\.|Context\(\)$|[sS]tring\.Empty$")
_DECLARES = frozenset({"QueueDeclare", "queue_declare", "assertQueue", "queueDeclare", "QueueDeclareAsync"})
_FINDS_URL = frozenset({"get_queue_url", "create_queue", "GetQueueUrl", "getQueueUrl", "GetQueueUrlAsync"})


def _find(context: FileContext) -> Iterator[Use | Connected | Task]:
    yield from find_clients(context, _CLIENTS)
    yield from celery.find_celery(context)
    yield from cache_settings(context)
    for known in _ACTS.calls(context):
        if not known.rule.keyword or known.rule.keyword in (known.site.call.keywords or ()):
            yield _use(context, known, acting(context, known.site))
    for given in context.matches(redis.BY_COMMAND):
        for command in context.phrases(given.site, Argument(0)):
            if rule := _ACTS.typed.match(f"redis.{plain(command).lower()}"):
                known = Known(evolve(rule, topic=at(1) if rule.topic else ()), given.site, (given.callee,))
                yield _use(context, known, acting(context, given.site))
    for site in context.helpers(_WRAPPER):
        for match in context.matches_within(site, context.callees(site), _ACTS.typed):
            known = Known(match.rule, match.site, (match.callee,))
            use = _use(context, known, acting(context, site, match.site))
            # The caller acts only where it is the one to name the topic.
            if use.topics != _topics(context, evolve(known, site=Site(match.site.file, match.site.call))):
                yield use


def _use(context: FileContext, known: Known[Act], origin: Origin) -> Use:
    rule = known.rule
    connection = connection_of(context, known.callees, _CLIENTS, rule.technology)
    return Use(origin, rule.relation, connection, _topics(context, known), rule.if_configured or known.is_guessed)


def _topics(context: FileContext, known: Known[Act]) -> PartialStrings:
    for wanted in known.rule.topic:
        phrases = option(context, known.site, wanted) or _declared(context, known.site, wanted)
        if named := tuple(each for each in phrases if plain(each) and not plain(each).isdecimal()):
            return named
        if not phrases and not _is_passed_over(context, known.site, wanted):
            break
    for callee in known.callees:
        for rule, site in _CHANNELS.results(callee):
            return option(context, site, rule.topic)
    return ()


def _is_passed_over(context: FileContext, site: Site, wanted: Argument) -> bool:
    """An argument that names nothing, as against one whose name is not known."""
    written, position = site.call.arguments, wanted.position
    is_opaque = position is not None and position < len(written) and written[position] is None
    return is_opaque or any(
        type(each) is Foreign and _NO_NAME.search(each.name) for each in context.argument(site, wanted)
    )


def _declared(context: FileContext, site: Site, wanted: Argument) -> PartialStrings:
    """A name that comes back from the broker, as `queue.Name` does, is the one that was sent there."""
    for step in (step for value in context.argument(site, wanted) for step in trail(value)):
        if type(step) is Foreign and step.site is not None and step.site.call.name in _DECLARES | _FINDS_URL:
            return option(context, step.site, Argument(0, "queue QueueName queueName"))
    return ()


def _draw(findings: Sequence[Use | Connected | Task], system: SystemContext, drawing: Drawing) -> None:
    made = [each for each in findings if type(each) is Connected]
    stores = Stores(system, (each for each in made if each.connection.technology != celery.CELERY))
    apps = Stores(system, (each for each in made if each.connection.technology == celery.CELERY))
    placed: list[tuple[Use, Part, Located, str]] = []
    for use in (each for each in findings if type(each) is Use):
        runners, technology = system.runners(use.origin), use.connection.technology
        is_celery = technology == celery.CELERY
        for runner in celery.celery_workers(system, runners) if is_celery and use.relation is CONSUMES else runners:
            if is_celery:
                store = celery.celery_broker(system, runner, apps.made_by(runner, technology))
            elif not use.if_configured or _is_set_up(system, stores, runner, technology):
                store = stores.locate(runner, use.connection, use.origin.path)
            else:
                continue
            placed += [(use, runner, store, name) for name in _names(system, use, runner) or [""]]
    popped = {(store.part, name) for use, _, store, name in placed if use.relation is CONSUMES}
    plain_lists = {(store.part, name) for use, _, store, name in placed if use.relation is READS and name} - popped
    named = {(use.origin.evidence[-1], runner) for use, runner, _, name in placed if name}
    for use, runner, store, name in placed:
        if use.relation is READS or (store.part, name) in plain_lists:
            drawing.access(use.origin, runner, WRITES if use.relation is PUBLISHES else use.relation, store)
        elif name:
            drawing.access(use.origin, runner, use.relation, store, drawing.held(use.origin, store, Kind.TOPIC, name))
        elif (use.origin.evidence[-1], runner) not in named:
            drawing.access(use.origin, runner, use.relation, store)
    stores.draw_unused(drawing)


def _is_set_up(system: SystemContext, stores: Stores, runner: Part, technology: str) -> bool:
    is_spring = any(key.startswith("spring") and technology in key for key in system.settings(runner))
    return is_spring or bool(stores.made_by(runner, technology))


def _names(system: SystemContext, use: Use, runner: Part) -> list[str]:
    # Spring's annotations hold placeholders such as `${orders.topic}`.
    texts = [system.expand(interpolated(system.expand(phrase, runner).text), runner).text for phrase in use.topics]
    is_path = use.connection.technology == brokers.SQS
    names = [
        text.rpartition("/")[2] if is_path or text.startswith(("/queues/", "/exchanges/")) or "://" in text else text
        for text in texts
    ]
    return [name for name in dict.fromkeys(names) if is_known(name)]


MESSAGING = Recogniser(_find, _draw)
