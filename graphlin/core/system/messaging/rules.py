"""The kinds of rule by which packs describe brokers, caches and task queues. See `docs/packs/messaging.md`."""

from enum import StrEnum
from typing import ClassVar

from attrs import frozen

from graphlin.core.system.data.calls import FIRST, NO_ARGUMENT, LibraryCall
from graphlin.core.system.data.clients import ClientRule
from graphlin.core.system.packs.calls import Argument, CallRule
from graphlin.model.graph import Relation


@frozen(kw_only=True)
class BrokerClient(ClientRule):
    """A call that makes a client of a broker or a cache."""

    technology: str


@frozen(kw_only=True)
class BrokerCall(LibraryCall):
    """A call or decorator that acts on a broker or a cache. Each subclass stands for one relation."""

    relation: ClassVar[Relation]
    technology: str
    topic: Argument | None = None
    """The argument that names the topic. Without it, the `TopicObject` that the call is made on does."""
    topic_fallbacks: tuple[Argument, ...] = ()
    """The arguments to try next, while the one before is empty or is no topic."""
    needs_client: bool = False
    """Whether it counts only in a service that is set up for the technology, as a call to an abstraction does."""
    needs_keyword: str = ""
    """A keyword that the call must pass in order to count."""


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

    topic: Argument = FIRST


@frozen(kw_only=True)
class CommandCall(CallRule):
    """A call whose first argument names a command, and which does what the method of that name does."""

    methods_of: str
    """The receiver under which the rules for those methods are looked up."""


@frozen(kw_only=True)
class TopicDeclaration:
    """Calls, on any receiver, that are given a queue's name and return something that stands for it."""

    calls: tuple[str, ...]
    topic: Argument = FIRST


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
    """Patterns for topics that are written as paths, of which the last part is the name."""
    enabled_by: tuple[str, ...] = ()
    """Patterns for the settings by which a framework makes the client itself."""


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
    """The library's name. Its clients and settings bear it too, and their addresses decide the real broker."""
    topic: Argument = NO_ARGUMENT
    default_topic: str
    task_methods: tuple[str, ...] = ()
    """The methods of a task that send it."""
    send_by_name: tuple[str, ...] = ()
    """The library's calls that send a task which they name."""
    brokers: tuple[str, ...]
    """The technologies that it can run on, the default first."""
    broker_variable: str = ""
    """The environment variable that overrides any address in the code."""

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
