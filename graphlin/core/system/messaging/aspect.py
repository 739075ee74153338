"""Finds the calls to caches and brokers, and draws them with their topics."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from graphlin.core.link.values import Foreign, Site, trail
from graphlin.core.system.aspect import Aspect
from graphlin.core.system.data.calls import Known, Library, acting, option
from graphlin.core.system.data.clients import Connected, Stores, connection_of, find_clients
from graphlin.core.system.data.libraries.django import cache_settings
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.messaging import brokers, celery, redis
from graphlin.core.system.messaging.findings import Use
from graphlin.core.system.messaging.rules import CONSUMES, PUBLISHES, READS, WRITES, Act, at
from graphlin.core.system.parts import Part
from graphlin.core.system.phrases import Phrases, interpolated, is_known, plain
from graphlin.core.system.rules import Argument
from graphlin.core.system.scene import Scene, Spot, Task
from graphlin.core.system.world import Located, World
from graphlin.model.graph import Kind

_CLIENTS = Library([*redis.CLIENTS, *brokers.CLIENTS, *celery.CLIENTS])
_CHANNELS = Library([*redis.CHANNELS, *brokers.CHANNELS])
_ACTS = Library([*redis.ACTS, *brokers.ACTS])
_WRAPPER = r"publish|produce|enqueue|subscribe|consume|listen|^(send|emit|push)"
_NO_NAME = re.compile(r"^(context|time)\.|Context\(\)$|[sS]tring\.Empty$")
_DECLARES = frozenset({"QueueDeclare", "queue_declare", "assertQueue", "queueDeclare", "QueueDeclareAsync"})
_FINDS_URL = frozenset({"get_queue_url", "create_queue", "GetQueueUrl", "getQueueUrl", "GetQueueUrlAsync"})


def _find(scene: Scene) -> Iterator[Use | Connected | Task]:
    yield from find_clients(scene, _CLIENTS)
    yield from celery.find_celery(scene)
    yield from cache_settings(scene)
    for known in _ACTS.calls(scene):
        if not known.rule.keyword or known.rule.keyword in (known.site.call.keywords or ()):
            yield _use(scene, known, acting(scene, known.site))
    for given in scene.matches(redis.BY_COMMAND):
        for command in scene.phrases(given.site, Argument(0)):
            if rule := _ACTS.typed.match(f"redis.{plain(command).lower()}"):
                known = Known(evolve(rule, topic=at(1) if rule.topic else ()), given.site, (given.callee,))
                yield _use(scene, known, acting(scene, given.site))
    for site in scene.helpers(_WRAPPER):
        for match in scene.matches_within(site, scene.callees(site), _ACTS.typed):
            known = Known(match.rule, match.site, (match.callee,))
            use = _use(scene, known, acting(scene, site, match.site))
            # The caller acts only where it is the one to name the topic.
            if use.topics != _topics(scene, evolve(known, site=Site(match.site.file, match.site.call))):
                yield use


def _use(scene: Scene, known: Known[Act], spot: Spot) -> Use:
    rule = known.rule
    connection = connection_of(scene, known.callees, _CLIENTS, rule.technology)
    return Use(spot, rule.relation, connection, _topics(scene, known), rule.if_configured or known.is_guessed)


def _topics(scene: Scene, known: Known[Act]) -> Phrases:
    for wanted in known.rule.topic:
        phrases = option(scene, known.site, wanted) or _declared(scene, known.site, wanted)
        if named := tuple(each for each in phrases if plain(each) and not plain(each).isdecimal()):
            return named
        if not phrases and not _is_passed_over(scene, known.site, wanted):
            break
    for callee in known.callees:
        for rule, site in _CHANNELS.results(callee):
            return option(scene, site, rule.topic)
    return ()


def _is_passed_over(scene: Scene, site: Site, wanted: Argument) -> bool:
    """An argument that names nothing, as against one whose name is not known."""
    written, position = site.call.arguments, wanted.position
    is_opaque = position is not None and position < len(written) and written[position] is None
    return is_opaque or any(
        type(each) is Foreign and _NO_NAME.search(each.name) for each in scene.argument(site, wanted)
    )


def _declared(scene: Scene, site: Site, wanted: Argument) -> Phrases:
    """A name that comes back from the broker, as `queue.Name` does, is the one that was sent there."""
    for step in (step for value in scene.argument(site, wanted) for step in trail(value)):
        if type(step) is Foreign and step.site is not None and step.site.call.name in _DECLARES | _FINDS_URL:
            return option(scene, step.site, Argument(0, "queue QueueName queueName"))
    return ()


def _draw(findings: Sequence[Use | Connected | Task], world: World, drawing: Drawing) -> None:
    made = [each for each in findings if type(each) is Connected]
    stores = Stores(world, (each for each in made if each.connection.technology != celery.CELERY))
    apps = Stores(world, (each for each in made if each.connection.technology == celery.CELERY))
    placed: list[tuple[Use, Part, Located, str]] = []
    for use in (each for each in findings if type(each) is Use):
        runners, technology = world.runners(use.spot), use.connection.technology
        is_celery = technology == celery.CELERY
        for runner in celery.celery_workers(world, runners) if is_celery and use.relation is CONSUMES else runners:
            if is_celery:
                store = celery.celery_broker(world, runner, apps.made_by(runner, technology))
            elif not use.if_configured or _is_set_up(world, stores, runner, technology):
                store = stores.locate(runner, use.connection, use.spot.path)
            else:
                continue
            placed += [(use, runner, store, name) for name in _names(world, use, runner) or [""]]
    popped = {(store.part, name) for use, _, store, name in placed if use.relation is CONSUMES}
    plain_lists = {(store.part, name) for use, _, store, name in placed if use.relation is READS and name} - popped
    named = {(use.spot.evidence[-1], runner) for use, runner, _, name in placed if name}
    for use, runner, store, name in placed:
        if use.relation is READS or (store.part, name) in plain_lists:
            drawing.access(use.spot, runner, WRITES if use.relation is PUBLISHES else use.relation, store)
        elif name:
            drawing.access(use.spot, runner, use.relation, store, drawing.held(use.spot, store, Kind.TOPIC, name))
        elif (use.spot.evidence[-1], runner) not in named:
            drawing.access(use.spot, runner, use.relation, store)
    stores.draw_unused(drawing)


def _is_set_up(world: World, stores: Stores, runner: Part, technology: str) -> bool:
    is_spring = any(key.startswith("spring") and technology in key for key in world.settings(runner))
    return is_spring or bool(stores.made_by(runner, technology))


def _names(world: World, use: Use, runner: Part) -> list[str]:
    # Spring's annotations hold placeholders such as `${orders.topic}`.
    texts = [world.expand(interpolated(world.expand(phrase, runner).text), runner).text for phrase in use.topics]
    is_path = use.connection.technology == brokers.SQS
    names = [
        text.rpartition("/")[2] if is_path or text.startswith(("/queues/", "/exchanges/")) or "://" in text else text
        for text in texts
    ]
    return [name for name in dict.fromkeys(names) if is_known(name)]


MESSAGING = Aspect(_find, _draw)
