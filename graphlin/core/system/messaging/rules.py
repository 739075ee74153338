"""The kinds of rule that describe brokers, caches and task queues. `docs/packs/messaging.md` has their keys."""

from enum import StrEnum
from typing import ClassVar

from graphlin.core.system.data.clients import ClientRule
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace, CallRule, LibraryCall, Rule
from graphlin.model.graph import Relation


class BrokerClient(ClientRule):
    """A rule that names the library calls which connect to a message broker or a cache, such as `redis.Redis()`."""

    technology: str


class BrokerListener(ClientRule):
    """A rule for the calls that bind a framework's handlers to a transport, which may be this broker or another."""

    technology: str
    transport: ArgumentPlace
    value: str


class MoreTopics(StrEnum):
    """Says how a call takes several topics, other than in a list."""

    ARGUMENTS = "arguments"
    KEYWORDS = "keywords"
    STREAMS = "streams"


class BrokerCall(LibraryCall):
    """The base of the rules for library calls that publish to or consume from a broker, or read or write a cache."""

    relation: ClassVar[Relation]
    technology: str
    topic: ArgumentPlace | None = None
    topic_fallbacks: tuple[ArgumentPlace, ...] = ()
    more_topics: tuple[MoreTopics, ...] = ()
    naming_arguments: int = 0
    needs_client: bool = False
    needs_keyword: str = ""


class Publish(BrokerCall):
    relation = Relation.PUBLISHES


class Consume(BrokerCall):
    relation = Relation.CONSUMES
    moves_to: ArgumentPlace | None = None
    transport: ArgumentPlace | None = None


class CacheRead(BrokerCall):
    relation = Relation.READS


class CacheWrite(BrokerCall):
    relation = Relation.WRITES


class TopicObject(LibraryCall):
    """A rule for the library calls that return a handle on one named queue or topic, such as `new Queue("mail")`."""

    topic: ArgumentPlace = FIRST
    default_topic: str = ""


class CommandCall(CallRule):
    """A rule for calls such as `execute_command("RPUSH", …)`, which count as the method that they name: `rpush`."""

    methods_of: str


class TopicDeclaration(Rule):
    """A rule for calls that declare a queue by name, such as `QueueDeclare("jobs")`, whose result is used later."""

    calls: tuple[str, ...]
    topic: ArgumentPlace = FIRST


class MessagingNames(Rule):
    """A rule that lists names which help to recognise any broker's use, such as those of wrapper functions."""

    wrappers: tuple[str, ...] = ()
    not_topics: tuple[str, ...] = ()
    django_caches: tuple[str, ...] = ()
    configured_in: tuple[str, ...] = ()


class BrokerTraits(Rule):
    """A rule with a broker's quirks: the settings that make a framework connect to it, and its topics' path forms."""

    technology: str = ""
    topic_paths: tuple[str, ...] = ()
    enabled_by: tuple[str, ...] = ()


class BrokerSetting(Rule):
    """A rule that names a variable or attribute in which code keeps a broker's address, such as `broker_url`."""

    name: str
    other_names: tuple[str, ...] = ()
    technology: str
    files: tuple[str, ...] = ("*",)
    containing: str | None = None


class TaskQueue(CallRule):
    """A rule for a library such as Celery: the decorators that mark background tasks, and the calls that queue them."""

    technology: str
    topic: ArgumentPlace = NO_ARGUMENT
    declared_topic: ArgumentPlace | None = None
    default_topic: str
    sent_by_calling: bool = False
    task_methods: tuple[str, ...] = ()
    passing_methods: tuple[str, ...] = ()
    send_by_name: tuple[str, ...] = ()
    task_name: ArgumentPlace = NO_ARGUMENT
    default_settings: tuple[str, ...] = ()
    route_settings: tuple[str, ...] = ()
    brokers: tuple[str, ...]
    broker_variable: str = ""
    needs_client: bool = False

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.brokers:
            raise ValueError('it needs a technology in `brokers`, such as brokers = ["redis"]')
