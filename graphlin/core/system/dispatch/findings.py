"""What one file says of the messages that pass within a process."""

from msgspec import Struct

from graphlin.core.system.dispatch.keys import Key
from graphlin.core.system.file_context import Origin
from graphlin.model.ids import NodeId


class SentMessage(Struct, frozen=True):
    """A finding that code sends a message through a bus or an emitter."""

    origin: Origin
    channel: Key
    messages: tuple[Key, ...]
    """The keys under which a handler hears it. There are none if it is not known."""
    reaches_any: bool = False
    """Whether the message only narrows who hears a signal, so that any receiver may hear an unknown one."""


class MessageHandler(Struct, frozen=True):
    """A finding that a function handles what is sent through a bus or an emitter."""

    origin: Origin
    channel: Key
    message: Key
    """It is empty if the function handles every message."""
    function: NodeId
    by_sender: bool = False
    """Whether `message` is the sender of a signal, such as a model."""
    doubtful: bool = False
    """Whether the function may return at once for this message."""
    passes_on: tuple[SentMessage, ...] = ()
    """What the function sends for this message alone, as when it unpacks an `Envelope<T>`."""
