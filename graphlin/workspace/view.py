"""Read-only access to one revision of a project's map, for the handlers of requests such as `find` and `diff`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from attrs import frozen

from graphlin.core.config import Config
from graphlin.core.declarations import Declared
from graphlin.core.facts.parsed import ParsedFile
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reconciler import Reconciler
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES
from graphlin.core.privacy import is_credential_file
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.graph import Evidence
from graphlin.model.policy import Policy
from graphlin.store.kept import DocumentStore
from graphlin.store.store import GraphStore
from graphlin.workspace.cache import ScanCache
from graphlin.workspace.excerpts import Excerpt, ExcerptState, bare, find_excerpt, without
from graphlin.workspace.history import GraphCache
from graphlin.workspace.observation import observe_again
from graphlin.workspace.redaction import masked_text, redacted_text, secret_rules
from graphlin.workspace.state import WorkspaceState
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.listing import Listing
from graphlin.worktree.packs import read_packs
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from graphlin.core.pipeline.linker import Linker


@frozen
class WorkspaceView:
    """One revision of a project's map, with its files, its settings and its history."""

    project: Project
    state: WorkspaceState
    store: GraphStore
    cache: ScanCache
    kept: DocumentStore
    _graphs: GraphCache
    _listing: Callable[[], Listing]
    _secret_lines: Callable[[str], list[Evidence]]
    copy_of_map: Callable[[], tuple["Linker", Reconciler]]
    """Gives copies of the parser's linker and of the reconciler with its graph, on which changes can be tried."""

    @property
    def revision(self) -> int:
        return self.state.revision

    @property
    def graph(self) -> Graph:
        """The live graph, which is loaded on first use. It must not be patched."""
        return (not self.artifacts and self._graphs.preview) or self._graphs.live()

    def graph_at(self, revision: int | None) -> Graph:
        return self.graph if revision is None or revision == self.revision else self._graphs.earlier(revision)

    @property
    def artifacts(self) -> Mapping[str, Artifact]:
        return self.state.artifacts

    @property
    def policy(self) -> Policy:
        return self.state.policy

    @property
    def config(self) -> Config:
        return self._listing().config

    def declared(self, path: str) -> Declared | None:
        """What the project declares of a file, such as that it is generated."""
        return self._listing().declarations(self.policy).of(path)

    def packs(self) -> dict[str, str]:
        """The texts of the project's own rule packs, by path."""
        return read_packs(self.project.root, self.config, self.policy)

    def parsed(self, paths: Iterable[str]) -> tuple[dict[str, ParsedFile | None], set[str]]:
        """Give the facts of known files as they are on disk now, and the paths of those that have changed since."""
        facts, outdated = {}, set()
        artifacts = (self.artifacts[path] for path in sorted(paths))
        for seen in observe_again(FileReader(self.project.root), artifacts, self.policy, self.cache):
            facts[seen.path], known = seen.facts, self.artifacts[seen.path]
            differs = (seen.version, seen.outcome) != (known.version, known.outcome)
            if differs and known.outcome is not ReadOutcome.UNAVAILABLE:
                outdated.add(seen.path)
        return facts, outdated

    def text(self, path: str) -> bytes | None:
        """Read a file of the project as it is now, redacted. Give None if it is gone, ignored or never to be read."""
        content = self._content(path)
        return content and redacted_text(path, content)

    def masked_text(self, path: str) -> bytes | None:
        """Read a file as `text` does, but without only those secrets that patterns find. It must not be shown."""
        content = self._content(path)
        return content and masked_text(content)

    def shown(self, path: str, text: bytes, is_copy: bool = False) -> bytes:
        """Redact a text for showing or sending, by the project's own packs too. A stored copy is redacted afresh."""
        rules = secret_rules(self.packs())
        return redacted_text(path, text, rules) if is_copy or rules is not secret_rules() else text

    def excerpt(self, evidence: Evidence, context: int = 0) -> Excerpt:
        return self.excerpts([evidence], context)[0]

    def excerpts(self, evidence: Sequence[Evidence], context: int = 0) -> list[Excerpt]:
        """Give the lines behind several pieces of evidence in one file, which is read and redacted once."""
        if not (self.policy.read_source and self.policy.display_evidence):
            return [bare(item, ExcerptState.HIDDEN) for item in evidence]
        path = evidence[0].path
        copies = list(self.store.texts.of(path)) if self.policy.persist_evidence else ()
        text, shown, refused = self.text(path), cache(partial(self.shown, path)), self._secret_lines(path)
        return [find_excerpt(item, text, copies, context, refused, shown) for item in evidence]

    def shown_lines(self, path: str) -> list[str]:
        """Give a file's lines as they may be shown, or none if a privacy switch hides them."""
        text = self.text(path) if self.policy.display_evidence else None
        if text is None:
            return []
        return without(self._secret_lines(path), text, self.shown(path, text)).decode(errors="replace").split("\n")

    def files(self) -> list[str]:
        """List all files of the project, also those such as templates that are not on the map."""
        return sorted(self._listing().files())

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Read those of the project's listed files that may be read. They are not redacted, so must not be shown."""
        reader = FileReader(self.project.root)
        for path in paths if self.policy.read_source else ():
            with suppress(Missing, Unavailable, NeverRead):
                if not is_credential_file(path):
                    yield path, reader.read(path, MAX_FILE_BYTES)

    def _content(self, path: str) -> bytes | None:
        if not self.policy.read_source or is_credential_file(path) or not self._belongs(path):
            return None
        try:
            return FileReader(self.project.root).read(path, MAX_FILE_BYTES)
        except (Missing, Unavailable, NeverRead):
            return None

    def _belongs(self, path: str) -> bool:
        is_inside = path.isprintable() and {"", ".."}.isdisjoint(path.split("/"))
        return path in self.artifacts or (is_inside and path in self._listing().files([path]))
