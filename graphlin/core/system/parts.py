"""A box of the system view, before it is drawn."""

import re
from collections.abc import Mapping

from attrs import field, frozen

from graphlin.model.graph import Evidence, Kind
from graphlin.model.ids import NodeId, node_id

_NOT_A_SERVER = re.compile(r"celery|flower|\b(a?rq|dramatiq|huey|alembic|prestart)\b")
_WORKER = re.compile(r"(?<!--)worker\b")


@frozen
class Setting:
    name: str
    value: str
    """As the privacy filter leaves it. It may refer to other settings."""
    evidence: Evidence


@frozen(eq=False)
class Part:
    kind: Kind
    name: str
    evidence: tuple[Evidence, ...] = ()
    technology: str = ""
    doubtful: bool = False
    """Opt-in, or a back end that the deployment does not select."""
    is_a_guess: bool = False
    """What is drawn in it is certain, but not which part it is."""
    deployed: bool = False
    has_hidden_settings: bool = False
    """Some of its variables come from files or secrets that are never read."""
    hosts: tuple[str, ...] = ()
    """The names by which other parts reach it."""
    ports: tuple[int, ...] = ()
    """Those by which a developer's machine reaches it."""
    folder: str | None = None
    """Where its code lies."""
    entries: tuple[str, ...] = ()
    """The modules that its command starts."""
    libraries: tuple[str, ...] = ()
    """The folders of the other projects that are built into it."""
    command: str = ""
    mounts: tuple[str, ...] = ()
    """The project's files and folders, besides its code, that it is given."""
    environment: Mapping[str, Setting] = field(factory=dict)
    """By `setting_key`."""
    needs: Mapping[str, Evidence] = field(factory=dict)
    """The hosts that the deployment starts before it."""

    @property
    def id(self) -> NodeId:
        return node_id(self.kind, self.name)

    @property
    def may_serve(self) -> bool:
        """A worker or a one-off job shares a server's code, but answers no request."""
        return _NOT_A_SERVER.search(self.command) is None

    @property
    def is_worker(self) -> bool:
        return _WORKER.search(f"{self.name} {self.command}") is not None

    @property
    def is_drawn(self) -> bool:
        return bool(self.name)


NOBODY = Part(Kind.SERVICE, "")
"""Runs the code that no service runs, such as a library's. It is not drawn, and neither is its store."""
NOWHERE = Part(Kind.DATASTORE, "")
