"""Finds the calls in one file that use a broker or a cache, and the topics that they name."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from graphlin.core.facts.expressions import Items, Record
from graphlin.core.link.values import Foreign, Literal, Site, Values, trail
from graphlin.core.system.data.calls import argument_texts, arguments_from, call_origin, find_calls, value_texts
from graphlin.core.system.data.clients import Connection, OpenedClient, connection_of
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch
from graphlin.core.system.messaging.indirect import subclass_matches, through_wrappers
from graphlin.core.system.messaging.rules import (
    BrokerCall,
    BrokerClient,
    BrokerListener,
    CommandCall,
    Consume,
    MessagingNames,
    MoreTopics,
    TopicDeclaration,
    TopicObject,
)
from graphlin.core.system.packs.rules import FIRST, UNTYPED, ArgumentPlace, keyword, matches
from graphlin.core.system.strings import PartialStrings, plain
from graphlin.model.graph import Relation

_NO_TOPIC = re.compile(r"[\d.-]*|[$>+*]")
"""Matches a timeout or a position in a stream, which some calls take among their topics."""


class BrokerUse(Struct, frozen=True):
    """A finding that code publishes to, consumes from, reads or writes a broker or a cache."""

    origin: Origin
    relation: Relation
    connection: Connection
    topics: PartialStrings = ()
    """The names that its topic may have. If none is known, the edge goes to the broker itself."""
    needs_client: bool = False
    """Whether it counts only in a service that is set up for the technology."""
    task: str = ""
    """The background task whose queue the service's settings choose: its name, or else its function's node id."""
    needs_listener: bool = False
    """Whether it is a handler that takes its messages from whichever transports its service listens on."""


class Listening(Struct, frozen=True):
    """A finding that a service binds its handlers to a transport, and whether that is this technology or another."""

    origin: Origin
    technology: str
    is_this_one: bool


def find_listeners(context: FileContext) -> Iterator[Listening | OpenedClient]:
    for call in find_calls(context, BrokerListener):
        rule, origin = call.rule, call_origin(context, call.site)
        is_this_one = _is_transport(rule, context.argument(call.site, rule.transport))
        if is_this_one is not None:
            yield Listening(origin, rule.technology, is_this_one)
        if is_this_one:
            yield OpenedClient(origin, Connection(rule.technology, argument_texts(context, call.site, rule.address)))


def _is_transport(rule: BrokerListener, values: Values) -> bool | None:
    """Whether values choose the rule's transport, or another of the same enumeration. It is None if they do neither."""
    names = [each.name for each in values if type(each) is Foreign]
    is_chosen = any(name.rpartition(".")[0] == rule.value.rpartition(".")[0] for name in names)
    return rule.value in names if is_chosen else None


def find_uses(context: FileContext) -> Iterator[BrokerUse]:
    uses = context.rules.table(BrokerCall)
    for call in (*find_calls(context, BrokerCall), *subclass_matches(context, uses)):
        if not call.rule.needs_keyword or call.rule.needs_keyword in (call.site.call.keywords or ()):
            yield from _uses(context, call, call_origin(context, call.site, may_decorate=True))
    for given in context.matching(CommandCall):
        for command in context.strings(given.site, FIRST):
            if rule := uses.match(f"{given.rule.methods_of}.{plain(command).lower()}"):
                site = replace(given.site, call=replace(given.site.call, arguments=given.site.call.arguments[1:]))
                yield from _uses(context, RuleMatch(rule, site, given.callees), call_origin(context, given.site))
    yield from through_wrappers(context, uses, _uses)


def _uses(context: FileContext, call: RuleMatch[BrokerCall], origin: Origin) -> Iterator[BrokerUse]:
    rule, needs_client = call.rule, call.rule.needs_client or call.callee.name.startswith(UNTYPED)
    connection = connection_of(context, call.callees, BrokerClient, rule.technology)
    use = BrokerUse(origin, rule.relation, connection, without_shards(_topics(context, call)), needs_client)
    if isinstance(rule, Consume) and rule.transport:
        given, listeners = context.argument(call.site, rule.transport), context.rules.all(BrokerListener)
        chosen = {_is_transport(each, given) for each in listeners if each.technology == rule.technology}
        if False in chosen:
            return
        use = replace(use, needs_client=needs_client and True not in chosen, needs_listener=True not in chosen)
    yield use
    if isinstance(rule, Consume) and rule.moves_to:
        yield BrokerUse(origin, Relation.PUBLISHES, connection, _given(context, call.site, rule.moves_to), needs_client)


def is_topic(text: str) -> bool:
    """Whether an argument's text may be a topic. One that is all settings may be, until they are filled in."""
    return not _NO_TOPIC.fullmatch(text)


def without_shards(names: PartialStrings) -> PartialStrings:
    """Drop each name that is another of them with a computed number added, as `mail-${shard}` is beside `mail`."""
    texts = set(map(plain, names))
    numbered = (each for each in names if len(each) > 1 and plain(each[-1:]).isdigit())
    shards = {each for each in numbered if plain(each[:-1]).rstrip("-_.:") in texts}
    return tuple(each for each in names if each not in shards)


def _topics(context: FileContext, call: RuleMatch[BrokerCall]) -> PartialStrings:
    """Find the topics of a call to a broker, in its arguments or else in the queue object that it is called on."""
    rule, site = call.rule, call.site
    places = (rule.topic, *rule.topic_fallbacks) if len(site.call.arguments) >= rule.naming_arguments else ()
    more = _more_topics(context, rule, site)
    for wanted in filter(None, places):
        strings = (_given(context, site, wanted) or _declared_topic(context, site, wanted)) + more
        if named := tuple(each for each in dict.fromkeys(strings) if is_topic(plain(each))):
            return named
        if not strings and not _is_no_topic(context, site, wanted):
            break
    if (made := next(context.made_along(call.callees, TopicObject), None)) is None:
        return tuple(each for each in more if is_topic(plain(each)))
    if made.rule.default_topic and not is_passed(made.site, made.rule.topic):
        return ((made.rule.default_topic,),)
    return _given(context, made.site, made.rule.topic)


def is_passed(site: Site, wanted: ArgumentPlace) -> bool:
    """Whether a call has an argument in this place, even one whose value is not known."""
    is_named = any(name in (site.call.keywords or ()) for name in wanted.keywords)
    return is_named or (wanted.position is not None and wanted.position < len(site.call.arguments))


def _given(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """The topics in one argument. If it is passed, no other is searched, since a message may have any field."""
    if not is_passed(site, ArgumentPlace(wanted.position)):
        return argument_texts(context, site, wanted)
    return value_texts(context, arguments_from(context, site, wanted.position or 0)[0], wanted.keywords)


def _more_topics(context: FileContext, rule: BrokerCall, site: Site) -> PartialStrings:
    """The topics of a call that takes several, apart from those in the argument that `topic` describes."""
    found: PartialStrings = ()
    place = rule.topic or FIRST
    if MoreTopics.ARGUMENTS in rule.more_topics:
        for values in arguments_from(context, site, (place.position or 0) + 1):
            found += value_texts(context, values, place.keywords)
    for name in (site.call.keywords or ()) if MoreTopics.KEYWORDS in rule.more_topics else ():
        found += _keys(context, context.evaluator.calls.argument(site, None, name)) if name == "**" else ((name,),)
    return found + (_streams(context, site) if MoreTopics.STREAMS in rule.more_topics else ())


def _streams(context: FileContext, site: Site) -> PartialStrings:
    """The streams that a call reads: all after the word `STREAMS`, or else those in its first list or mapping."""
    arguments = [context.argument(site, keyword("streams")), *arguments_from(context, site, 0)]
    for position, values in enumerate(arguments):
        if any(plain(each).upper() == "STREAMS" for each in context.texts.of(values)):
            return tuple(string for later in arguments[position + 1 :] for string in value_texts(context, later))
    for values in arguments:
        is_list = any(type(each) is Literal and type(each.expression) is Items for each in values)
        is_name = not is_list and context.texts.of(values)  # That of a group or a consumer.
        if not is_name and (found := value_texts(context, values, ("key",)) or _keys(context, values)):
            return found
    return ()


def _keys(context: FileContext, values: Values) -> PartialStrings:
    records = (each.expression for each in values if type(each) is Literal)
    return tuple((key,) for record in records if type(record) is Record for key in record.keys if key)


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
