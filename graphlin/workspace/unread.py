"""Lists the files that are not wholly on the map, and says which of them have changed since a commit."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from graphlin.core.declarations import SKIPPED, Declarations
from graphlin.core.facts.file import FileKind
from graphlin.core.facts.origin import kind_by_name, skip_reason_of_path, skip_reason_of_text
from graphlin.core.facts.readers import TEMPLATED
from graphlin.core.govern.rules import Rules
from graphlin.core.govern.unread import UnreadFile, WhyUnread, unread_violations
from graphlin.core.govern.violations import Violation
from graphlin.core.graph.reader import GraphReader
from graphlin.core.languages import SHELL, language_name
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES, NO_PARSER, shapes_imports
from graphlin.core.privacy import is_credential_file
from graphlin.core.text import decode_text
from graphlin.model.artifact import ReadOutcome
from graphlin.model.coverage import WORK_LIMIT, FileGaps
from graphlin.model.ids import node_id
from graphlin.workspace.observation import with_declared
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.declarations import read_declarations
from graphlin.worktree.files import NeverRead
from graphlin.worktree.git import has_repository
from graphlin.worktree.revision import FilesAt

_UNSUPPORTED = (NO_PARSER, TEMPLATED)


def judge_unread(
    view: WorkspaceView, graph: GraphReader, rules: Rules, base: str | None
) -> tuple[list[Violation], list[str]]:
    """Give the errors and notes of `check` for unread files. With no `base`, a file is newly skipped since `HEAD`."""
    files = unread_files(view) if rules.can_fail and view.policy.read_source else ()
    return unread_violations(graph, rules, files, ChangedSince(view, base or "HEAD"), only_new=base is not None)


def unread_files(view: WorkspaceView) -> list[UnreadFile]:
    closed = (path for path, artifact in view.artifacts.items() if artifact.outcome is ReadOutcome.UNAVAILABLE)
    gaps = {**view.state.gaps, **dict.fromkeys(closed, FileGaps(unparsed="it cannot be opened"))}
    return list(unread_among(view, gaps, view.graph))


def unread_among(view: WorkspaceView, gaps: Mapping[str, FileGaps | None], graph: GraphReader) -> Iterator[UnreadFile]:
    """Pick out the files whose gaps may hide an edge. `graph` is the one that they belong to."""
    for path, found in sorted((path, found) for path, found in gaps.items() if found and not found.is_read):
        module = graph.node(node_id("module", path))
        language = module.details.get("language") if module else language_name(path)
        if language == SHELL:
            continue  # A shell script imports no module.
        if found.skipped:
            yield UnreadFile(path, WhyUnread.SKIPPED, found.skipped)
            continue
        yield UnreadFile(
            path,
            WhyUnread.UNSUPPORTED if found.unparsed in _UNSUPPORTED else WhyUnread.DAMAGED,
            found.unparsed or ("a syntax error" if found.damaged_lines else WORK_LIMIT),
            next(iter(found.damaged_lines), None),
            is_code=language is not None,
            shapes_imports=shapes_imports(path),
            shapes_system=language is None and kind_by_name(path) is FileKind.PRODUCT,
        )


class ChangedSince:
    """Says whether an unread file has changed since a git ref or, if it is skipped, was not skipped there."""

    def __init__(self, view: WorkspaceView, ref: str) -> None:
        self._view, self._ref = view, ref

    def __call__(self, file: UnreadFile) -> bool:
        path, then = file.path, self._files
        if file.why is WhyUnread.SKIPPED:
            return then is not None and not self._was_skipped(then, path)
        version, known = then and path in then.paths and then.version(path), self._view.artifacts.get(path)
        return not (version and known and known.version == with_declared(version, self._view.declared(path)))

    @cached_property
    def _files(self) -> FilesAt | None:
        root = self._view.project.root
        return files if has_repository(root) and (files := FilesAt(root, self._ref)).commit else None

    @cached_property
    def _declarations(self) -> Declarations:
        """What was declared at the commit, but by today's `graphlin.toml`."""
        assert self._files
        return read_declarations(self._files, self._files.paths, self._view.config, self._view.policy)

    def _was_skipped(self, then: FilesAt, path: str) -> bool:
        if path.endswith("/"):  # A repository of its own.
            return not any(each.startswith(path) for each in then.paths)
        if is_credential_file(path):
            return path in then.paths
        if declared := self._declarations.of(path):
            return declared in SKIPPED
        if path not in then.paths or skip_reason_of_path(path):
            return path in then.paths
        if (known := self._view.artifacts.get(path)) and known.version == then.version(path):
            return True
        with suppress(NeverRead):
            return skip_reason_of_text(path, decode_text(then.read(path, MAX_FILE_BYTES))) is not None
        return False
