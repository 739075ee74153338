"""Finds the calls in one file that use a broker or a cache, and the topics that they name."""

from collections.abc import Iterator
from fnmatch import translate

from attrs import evolve, frozen

from graphlin.core.link.values import Foreign, Site, trail
from graphlin.core.system.data.calls import CallMatcher, MatchedCall, argument_texts, call_origin
from graphlin.core.system.data.clients import Connection, connection_of
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.messaging.rules import (
    BrokerCall,
    BrokerClient,
    CommandCall,
    NotTopic,
    TopicDeclaration,
    TopicObject,
    TopicWrapper,
)
from graphlin.core.system.packs.calls import ArgumentPlace, matches
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.core.system.strings import PartialStrings, plain
from graphlin.model.graph import Relation


@frozen
class BrokerUse:
    """A finding that code publishes to, consumes from, reads or writes a broker or a cache."""

    origin: Origin
    relation: Relation
    connection: Connection
    topics: PartialStrings = ()
    """The names that its topic may have. If none is known, the edge goes to the broker itself."""
    needs_client: bool = False
    """Whether it counts only in a service that is set up for the technology."""


class MessagingRules:
    """The rules for one language's brokers and caches, ready for matching."""

    def __init__(self, rules: RuleSet) -> None:
        self.clients = CallMatcher(rules.all(BrokerClient))
        self.topic_objects = CallMatcher(rules.all(TopicObject))
        self.uses = CallMatcher(rules.all(BrokerCall))
        self.declarations = {name: each.topic for each in rules.all(TopicDeclaration)[::-1] for name in each.calls}
        self.not_topics = tuple(pattern for each in rules.all(NotTopic) for pattern in each.values)
        wrappers: set[str] = set()
        for pack in rules.packs:
            stated = [name for each in pack.rules if isinstance(each, TopicWrapper) for name in each.functions]
            with_topic = (each for each in pack.rules if isinstance(each, BrokerCall) and each.topic)
            wrappers.update(stated or (f"*{name}*" for each in with_topic for name in each.calls))
        self.wrappers = f"^(?:{'|'.join(map(translate, sorted(wrappers)))})"


def find_uses(context: FileContext) -> Iterator[BrokerUse]:
    rules = context.rules.derived(MessagingRules)
    for call in rules.uses.calls(context):
        if not call.rule.needs_keyword or call.rule.needs_keyword in (call.site.call.keywords or ()):
            yield _use(context, call, call_origin(context, call.site, may_decorate=True))
    for given in context.matches(context.rules.table(CommandCall)):
        for command in context.strings(given.site, ArgumentPlace(0)):
            if rule := rules.uses.typed.match(f"{given.rule.methods_of}.{plain(command).lower()}"):
                rule = evolve(rule, topic=rule.topic and ArgumentPlace(1), topic_fallbacks=())
                yield _use(context, MatchedCall(rule, given.site, (given.callee,)), call_origin(context, given.site))
    for site in context.helpers(rules.wrappers):
        for match in context.matches_within(site, context.callees(site), rules.uses.typed):
            call = MatchedCall(match.rule, match.site, (match.callee,))
            use = _use(context, call, call_origin(context, site, match.site))
            # The caller acts only where it is the one to name the topic.
            if use.topics != _topics(context, evolve(call, site=Site(match.site.file, match.site.call))):
                yield use


def _use(context: FileContext, call: MatchedCall[BrokerCall], origin: Origin) -> BrokerUse:
    rule = call.rule
    connection = connection_of(context, call.callees, context.rules.derived(MessagingRules).clients, rule.technology)
    return BrokerUse(origin, rule.relation, connection, _topics(context, call), rule.needs_client or call.is_untyped)


def _topics(context: FileContext, call: MatchedCall[BrokerCall]) -> PartialStrings:
    """The topic that a call's arguments name, or else the object that it is made on."""
    for wanted in filter(None, (call.rule.topic, *call.rule.topic_fallbacks)):
        strings = argument_texts(context, call.site, wanted) or _declared_topic(context, call.site, wanted)
        if named := tuple(each for each in strings if plain(each) and not plain(each).isdecimal()):
            return named
        if not strings and not _is_no_topic(context, call.site, wanted):
            break
    for callee in call.callees:
        for rule, site in context.rules.derived(MessagingRules).topic_objects.results(callee):
            return argument_texts(context, site, rule.topic)
    return ()


def _is_no_topic(context: FileContext, site: Site, wanted: ArgumentPlace) -> bool:
    """Whether an argument is something other than a topic, as against a topic whose name is not known."""
    written, position = site.call.arguments, wanted.position
    is_opaque = position is not None and position < len(written) and written[position] is None
    patterns = context.rules.derived(MessagingRules).not_topics
    return is_opaque or any(
        type(each) is Foreign and matches(each.name, patterns) for each in context.argument(site, wanted)
    )


def _declared_topic(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """The name that a queue was declared with, for an argument that came back from the broker, such as `queue.Name`."""
    declarations = context.rules.derived(MessagingRules).declarations
    for step in (step for value in context.argument(site, wanted) for step in trail(value)):
        if type(step) is Foreign and step.site is not None and step.site.call.name in declarations:
            return argument_texts(context, step.site, declarations[step.site.call.name])
    return ()
