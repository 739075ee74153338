"""The types that describe one service, datastore or other box of the system view, and its settings."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from attrs import field, frozen

from graphlin.core.privacy import redact_name
from graphlin.core.system.strings import setting_key
from graphlin.model.graph import Evidence, Kind
from graphlin.model.ids import NodeId, node_id

_WORKER = re.compile(r"(?<!--)worker\b")


class Setting(NamedTuple):
    """An environment variable or a key of a settings file, with the line that sets it."""

    name: str
    value: str
    """Its value, which may refer to other settings."""
    evidence: Evidence


def _redacted(name: str) -> str:
    return redact_name(name, may_be_generated=True)


@frozen(eq=False)
class Part:
    """One box of the system view: a service, client, datastore, queue or external host."""

    kind: Kind
    name: str = field(converter=_redacted)
    evidence: tuple[Evidence, ...] = ()
    technology: str = field(default="", converter=_redacted)
    vendor: str = field(default="", converter=_redacted, kw_only=True)
    category: str = field(default="", converter=_redacted, kw_only=True)
    """With `vendor`, the words for an outside service that a pack describes."""
    doubtful: bool = False
    """Whether it may not run at all, being opt-in or a back end that the deployment does not select."""
    is_a_guess: bool = False
    """Whether it stands in for an unknown store, whose tables are certain all the same."""
    for_development: bool = False
    """Whether it exists only for development, tests or CI, so that the system view leaves it out."""
    counts_if_used: bool = False
    """Whether, though only files for development describe it, it belongs to the system if the product uses it."""
    deployed: bool = False
    has_hidden_settings: bool = False
    """Whether some of its variables come from files or secrets that are never read."""
    hosts: tuple[str, ...] = ()
    """The names by which other parts reach it."""
    namespaces: frozenset[str] = frozenset({""})
    """Its Kubernetes namespaces. The empty string is one that no file states."""
    ports: tuple[int, ...] = ()
    """The ports by which a developer's machine reaches it."""
    folder: str | None = None
    """The folder of its code, or None if that is not in the project."""
    entries: tuple[str, ...] = ()
    """The modules that its command starts."""
    libraries: tuple[str, ...] = ()
    """The folders of the other projects that are built into it."""
    inner_projects: tuple[str, ...] = ()
    """The projects within its folder of which it runs only what it imports."""
    command: str = ""
    workdir: str = ""
    """The project's folder in which its command is run, or else that folder's path in its container."""
    serves: bool = True
    """False for a process that is known to answer no requests."""
    is_scheduler: bool = False
    """Whether it only puts tasks on a queue at set times."""
    mounts: tuple[str, ...] = ()
    """The project's files and folders, besides its code, that it is given."""
    environment: Mapping[str, Setting] = field(factory=dict)
    """The variables that the deployment gives it, by `setting_key`."""
    needs: Mapping[str, Evidence] = field(factory=dict)
    """The hosts that the deployment starts before it."""

    @property
    def id(self) -> NodeId:
        return node_id(self.kind, self.name)

    @property
    def is_worker(self) -> bool:
        return _WORKER.search(f"{self.name} {self.command}") is not None

    @property
    def is_drawn(self) -> bool:
        return bool(self.name)

    @property
    def is_stand_in(self) -> bool:
        """Whether it only takes the place of a real service during development, as a mail catcher does."""
        return self.for_development and not self.counts_if_used and self.folder is None

    def only_waits_for(self, other: "Part") -> bool:
        """Whether starting after another program says nothing of using it, as when a worker waits for migrations."""
        are_programs = self.folder is not None and other.folder is not None
        is_same_code = self.folder == other.folder and not (self.ports and other.ports)
        return are_programs and (is_same_code or self.is_worker or other.is_worker)

    def prefixed(self, prefix: str) -> dict[str, Setting]:
        """Its variables that start with a prefix, by the `setting_key` of the rest of their names."""
        start = setting_key(prefix)
        return {key.removeprefix(start): each for key, each in self.environment.items() if key.startswith(start)}


NOBODY = Part(Kind.SERVICE, "")
"""The stand-in that runs the code which no service runs, such as a library's. It is not drawn."""
NOWHERE = Part(Kind.DATASTORE, "")
"""The stand-in for any store that `NOBODY` uses. It is not drawn either."""
