"""Bring the recorded facts in the graph into line with the files. Every scan loads this, so its imports are late."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from graphlin.model.errors import UserError
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId
from graphlin.workspace.params import Params
from graphlin.workspace.reading import Reading
from graphlin.workspace.recorded import PROJECTED
from graphlin.worktree.listing import lies_within

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace


def act(workspace: "Workspace", params: Params) -> None:
    from graphlin.workspace.recorded.shelf import project_again

    # Facts that cannot be read must not fail a scan. Whoever asks for them is told.
    with suppress(UserError):
        project_again(workspace)


def project(reading: Reading, changed: Collection[str] | None) -> Mapping[SourceId, Claims]:
    if not _progress(reading):
        return {}
    from graphlin.workspace.recorded.shelf import claims_after

    return claims_after(reading, changed)


def is_due(reading: Reading, paths: Collection[str] | None) -> bool:
    """After a crash between keeping facts and drawing them, or an edit to an anchored file that no scan reads."""
    progress = _progress(reading)
    loose = progress.get("loose", {})
    if looked_at := [path for path in loose if paths is None or lies_within(path, paths)]:
        from graphlin.workspace.recorded.shelf import loose_versions

        return not loose_versions(reading, looked_at).items() <= loose.items()
    return "behind" in progress


def _progress(reading: Reading) -> Any:
    with suppress(UserError):
        return reading.kept.get(*PROJECTED) or {}
    return {}
