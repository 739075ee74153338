"""The parts of a file's facts that linking another file may read. `changes` tells whether an edit touched each.

A part includes all that its indices lead to, such as the binding of an export and the signature of the function that
it holds, but none of the other parts and no line numbers.
"""

from msgspec import Struct


class _Read(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """The base of the kinds of read."""


class Presence(_Read, frozen=True):
    """A read of whether a file exists and its general facts, such as its namespace, or of one look-up's results."""


class WholeFile(_Read, frozen=True):
    """A read of everything in a file, line numbers included."""


class ExportOf(_Read, frozen=True):
    """A read of the bindings that a file exports under a name."""

    name: str


class StoresTo(_Read, frozen=True):
    """A read of a file's assignments to attributes of this name."""

    name: str


class MemberOf(_Read, frozen=True):
    """A read of one member of the definition with this key or, with no name, of all its members."""

    definition: str
    name: str | None


class BodyOf(_Read, frozen=True):
    """A read of the calls that a definition's own body makes."""

    definition: str


class FlowsOf(_Read, frozen=True):
    """A read of the calls that a function's parameters reach."""

    definition: str


Read = Presence | WholeFile | ExportOf | StoresTo | MemberOf | BodyOf | FlowsOf
