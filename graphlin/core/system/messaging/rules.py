"""The kinds of rule that describe brokers, caches and task queues. `docs/packs/messaging.md` has their keys."""

from enum import StrEnum
from typing import ClassVar

from attrs import frozen

from graphlin.core.system.data.calls import FIRST, NO_ARGUMENT, LibraryCall
from graphlin.core.system.data.clients import ClientRule
from graphlin.core.system.packs.calls import ArgumentPlace, CallRule
from graphlin.model.graph import Relation


@frozen(kw_only=True)
class BrokerClient(ClientRule):
    """A call that makes a client of a broker or a cache."""

    technology: str


@frozen(kw_only=True)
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


@frozen(kw_only=True)
class TopicObject(LibraryCall):
    """A call that makes an object which stands for one queue or topic."""

    topic: ArgumentPlace = FIRST


@frozen(kw_only=True)
class CommandCall(CallRule):
    """A call whose first argument names a command, and which does what the method of that name does."""

    methods_of: str


@frozen(kw_only=True)
class TopicDeclaration:
    """Calls, on any receiver, that are given a queue's name and return something that stands for it."""

    calls: tuple[str, ...]
    topic: ArgumentPlace = FIRST


@frozen(kw_only=True)
class NotTopic:
    """Patterns for the libraries' values that are passed where a topic might be, such as Go's context."""

    values: tuple[str, ...]


@frozen(kw_only=True)
class TopicWrapper:
    """Patterns for the names of the project's functions that may pass a topic on to a library."""

    functions: tuple[str, ...]


@frozen(kw_only=True)
class BrokerTraits:
    """What holds for all clients of one technology, or of every technology if none is named."""

    technology: str = ""
    topic_paths: tuple[str, ...] = ()
    enabled_by: tuple[str, ...] = ()


@frozen(kw_only=True)
class BrokerSetting:
    """A variable or attribute in source code that holds a broker's address."""

    name: str
    technology: str
    files: tuple[str, ...] = ("*",)


@frozen(kw_only=True)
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


class MessagingConventionName(StrEnum):
    DJANGO_CACHES = "django-caches"


@frozen(kw_only=True)
class MessagingConvention:
    """Switches on code that reads one framework's own way to set up a cache of this technology."""

    name: MessagingConventionName
    technology: str
