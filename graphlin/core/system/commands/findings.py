"""The types of finding about commands."""

from msgspec import Struct

from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString
from graphlin.model.ids import NodeId


class FoundCommand(Struct, frozen=True):
    """A finding that code makes a command, or a group of commands."""

    origin: Origin
    key: str
    name: PartialString = ()
    """Empty if it adds no word of its own, as a program or a group that is merged into its parent does."""
    handlers: tuple[NodeId, ...] = ()
    guards: tuple[str, ...] = ()
    program: str = ""
    """What is typed before it if it has no parent, such as `manage.py`."""
    is_group: bool = False
    """Whether its handler only prepares for its subcommands."""
    default_name: str = ""
    """Its name if neither it nor its parent gives one."""
    needs_parent: bool = False
    """Whether it is a command only if what it is added to is one."""
    is_subcommand: bool = False
    """Whether the program's name goes before its own even if it is added to nothing."""


class ChangedCommand(Struct, frozen=True):
    """A finding that code gives a name or a handler to a command that was made before."""

    origin: Origin
    key: str
    name: PartialString = ()
    handlers: tuple[NodeId, ...] = ()
    dispatchers: tuple[NodeId, ...] = ()
    """The functions that parse its arguments. They handle it and each subcommand that has no handler."""
