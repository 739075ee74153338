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
    """A call whose first argument names a command, and which does what the method of that name does."""

    methods_of: str


class TopicDeclaration(Rule):
    """Calls, on any receiver, that are given a queue's name and return something that stands for it."""

    calls: tuple[str, ...]
    topic: ArgumentPlace = FIRST


class MessagingNames(Rule):
    """Lists of names that matter to all brokers. The lists of all packs are joined."""

    wrappers: tuple[str, ...] = ()
    not_topics: tuple[str, ...] = ()
    django_caches: tuple[str, ...] = ()


class BrokerTraits(Rule):
    """What holds for all clients of one technology, or of every technology if none is named."""

    technology: str = ""
    topic_paths: tuple[str, ...] = ()
    enabled_by: tuple[str, ...] = ()


class BrokerSetting(Rule):
    """A variable or attribute in source code that holds a broker's address."""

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
