"""The types of finding about jobs."""

from enum import IntEnum

from msgspec import Struct

from graphlin.core.system.definitions import ids_of
from graphlin.core.system.file_context import Origin
from graphlin.core.system.jobs.handlers import JobCode
from graphlin.core.system.strings import PartialStrings
from graphlin.model.ids import NodeId


class JobRole(IntEnum):
    """Says what some code does with a job. Of the findings about one job, that with the first role defines it."""

    REGISTERS = 0
    SCHEDULES = 1
    ENQUEUES = 2
    SUGGESTS = 3
    """It looks like a job by a timer or by the project's own names, with no library to say so."""


class JobMention(Struct, frozen=True):
    """A finding that code registers, schedules or enqueues a job. With no handlers, it refers to a known one."""

    origin: Origin
    role: JobRole
    handlers: tuple[NodeId, ...] = ()
    subjects: tuple[NodeId, ...] = ()
    """The functions and classes by which code refers to the job. The first names a job that has no name of its own."""
    names: PartialStrings = ()
    messages: tuple[NodeId, ...] = ()
    """The classes of the messages by which code may enqueue it. Several jobs may handle one."""
    events: PartialStrings = ()
    """Other names by which code may enqueue it."""
    library: str = ""
    """Names mean the same job only within one library."""
    schedules: PartialStrings = ()
    in_worker: bool = False
    """Whether workers run it, and not every service that runs the code at `origin`."""
    subject_name: str = ""
    """The first subject's name in code, if its id has another. A key or a title names no job."""


def mention(origin: Origin, role: JobRole, code: JobCode) -> JobMention:
    """Make a finding about the job that has this code."""
    handlers = ids_of(code.handlers)
    own = handlers if len(handlers) == 1 else ()
    subjects, definition = tuple(dict.fromkeys((*ids_of([code.subject]), *own))), code.subject.definition
    return JobMention(origin, role, handlers, subjects, subject_name=definition.label and definition.name)
