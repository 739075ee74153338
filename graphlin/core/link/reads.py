"""The parts of a file's facts that linking another file may read. `changes` tells whether an edit touched each.

A part includes all that its indices lead to, such as the binding of an export and the signature of the function that
it holds, but none of the other parts and no line numbers.
"""

from msgspec import Struct


class _Read(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """A note that linking one file looked at some part of another, kept to tell whether an edit needs a relink."""


class Presence(_Read, frozen=True):
    """Notes that linking relied on a file's existence and general facts, such as its namespace, or on an index key."""


class WholeFile(_Read, frozen=True):
    """Notes that linking relied on everything in another file, so that any edit to it forces a relink."""


class SettingsOf(_Read, frozen=True):
    """Notes that linking relied on what one reader found in a configuration file, but not on its other readers."""

    reader: str


class ExportOf(_Read, frozen=True):
    """Notes that linking relied on what another file exports under a name, so a change to that forces a relink."""

    name: str


class ConstantOf(_Read, frozen=True):
    """Notes that linking relied on which constant another file exports under a name, but not on its value."""

    name: str


class StoresTo(_Read, frozen=True):
    """Notes that linking relied on another file's assignments to `x.name`, so a change to them forces a relink."""

    name: str


class MemberOf(_Read, frozen=True):
    """Notes that linking relied on one member of another file's class or, with no name, on all its members."""

    definition: str
    name: str | None


class BodyOf(_Read, frozen=True):
    """Notes that linking relied on the calls in another file's definition, so a change to them forces a relink."""

    definition: str


class FlowsOf(_Read, frozen=True):
    """Notes that linking relied on which calls a function's parameters reach, so a change to that forces a relink."""

    definition: str


Read = Presence | WholeFile | SettingsOf | ExportOf | ConstantOf | StoresTo | MemberOf | BodyOf | FlowsOf
