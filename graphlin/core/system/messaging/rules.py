"""The kinds of rule that describe brokers, caches and task queues. `docs/packs/messaging.md` has their keys."""

from typing import ClassVar

from graphlin.core.system.data.clients import ClientRule
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace, CallRule, LibraryCall, Rule
from graphlin.model.graph import Relation


class BrokerClient(ClientRule):
    """A call that makes a client of a broker or a cache."""

    technology: str


class BrokerCall(LibraryCall):
    """A call or decorator that acts on a broker or a cache. A subclass says how."""

    relation: ClassVar[Relation]
    technology: str
    topic: ArgumentPlace | None = None
    topic_fallbacks: tuple[ArgumentPlace, ...] = ()
    needs_client: bool = False
    needs_keyword: str = ""


class Publish(BrokerCall):
    relation = Relation.PUBLISHES


class Consume(BrokerCall):
    relation = Relation.CONSUMES


class CacheRead(BrokerCall):
    relation = Relation.READS


class CacheWrite(BrokerCall):
    relation = Relation.WRITES


class TopicObject(LibraryCall):
    """A call that makes an object which stands for one queue or topic."""

    topic: ArgumentPlace = FIRST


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


class BrokerTraits(Rule):
    """A rule that says which settings switch a broker's client on, and which of its topics are written as paths."""

    technology: str = ""
    topic_paths: tuple[str, ...] = ()
    enabled_by: tuple[str, ...] = ()


class BrokerSetting(Rule):
    """A rule that names a variable or attribute in which code keeps a broker's address, such as `broker_url`."""

    name: str
    technology: str
    files: tuple[str, ...] = ("*",)


class TaskQueue(CallRule):
    """The decorators by which a library such as Celery makes a function a task, and how such a task is sent."""

    technology: str
    topic: ArgumentPlace = NO_ARGUMENT
    default_topic: str
    task_methods: tuple[str, ...] = ()
    send_by_name: tuple[str, ...] = ()
    brokers: tuple[str, ...]
    broker_variable: str = ""

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.brokers:
            raise ValueError('it needs a technology in `brokers`, such as brokers = ["redis"]')
