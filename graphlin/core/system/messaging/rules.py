"""The forms of the messaging tables' rules."""

from attrs import frozen

from graphlin.core.system.data.calls import LibraryRule
from graphlin.core.system.rules import Argument
from graphlin.model.graph import Relation

PUBLISHES, CONSUMES, READS, WRITES = Relation.PUBLISHES, Relation.CONSUMES, Relation.READS, Relation.WRITES


@frozen
class Act(LibraryRule):
    technology: str
    relation: Relation
    topic: tuple[Argument, ...] = ()
    """The first that is not empty names the topic. With none, the receiver's `Channel` does, if it has one."""
    if_configured: bool = False
    """The call is to an abstraction, which reaches this technology only where the service is set up for it."""
    keyword: str = ""
    """The call must pass it: all of boto3's clients have one type."""


@frozen
class Channel(LibraryRule):
    """Makes an object that stands for one queue or topic."""

    topic: Argument


def at(position: int | None, keywords: str | tuple[str, ...] = "") -> tuple[Argument, ...]:
    return (Argument(position, keywords),)
