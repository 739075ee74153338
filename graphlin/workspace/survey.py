"""Finding what has changed on disk, and parsing it. This writes only to the cache, so it needs no lock."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from graphlin.core.answers.status import ScanProgress
from graphlin.core.declarations import Declared, may_declare
from graphlin.core.pipeline.extraction import Interest, interest
from graphlin.model.artifact import ReadOutcome
from graphlin.model.policy import Policy
from graphlin.workspace.cache import ScanCache
from graphlin.workspace.observation import FileObservation, glance, inner_repository, obstructed, study
from graphlin.workspace.pool import start_early
from graphlin.workspace.state import WorkspaceState
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.listing import Listing
from graphlin.worktree.packs import read_packs
from graphlin.worktree.project import printable

CONFIRM_MISSING_S = 0.04
"""An editor that saves by renaming leaves the path empty for a moment."""


Reporter = Callable[[ScanProgress], None]


@frozen
class Batch:
    """The changed files that a scan found and parsed, ready to commit unless they or the switches change first."""

    observations: tuple[FileObservation, ...]
    generations: Mapping[str, int]
    policy: Policy
    packs: Mapping[str, str]
    """The texts of the project's own rule packs, by path."""


def survey(
    root: Path,
    listing: Listing,
    state: WorkspaceState,
    cache: ScanCache,
    paths: Collection[str] | None,
    report: Reporter,
    before_parsing: Callable[[Collection[str], Mapping[str, str]], None],
) -> Batch:
    """Find and parse the files that changed at or below the given paths or, with None, in the whole project.

    `before_parsing` is given the paths that are about to be parsed, and the project's packs.
    """
    known, policy = state.artifacts, state.policy
    packs = read_packs(root, listing.config, policy)
    seen = _glance_at(root, listing, state, paths)
    if gone := [
        path for path, observation in seen.items() if observation and observation.outcome is None and path in known
    ]:
        time.sleep(CONFIRM_MISSING_S)
        seen |= _glance_at(root, listing, state, gone, trust_registry=False)
    jobs = {path: known.get(path) for path in sorted(seen) if seen[path] is None}
    found = [observation for observation in seen.values() if observation]
    if jobs:
        start_early(len(jobs))
        from graphlin.packs import load_rules  # Takes 130 ms to import, and a scan that parses nothing needs no rules.

        load_rules(packs)  # A faulty pack is refused before the parsing, not after it.
        before_parsing(jobs, packs)
        declared = listing.declarations(policy).of
        found += study(
            FileReader(root), jobs, policy, cache, declared, lambda *counts: report(ScanProgress("reading", *counts))
        )
    news = tuple(observation for observation in found if _is_news(observation, state))
    return Batch(news, {observation.path: state.generation(observation.path) for observation in news}, policy, packs)


def _glance_at(
    root: Path, listing: Listing, state: WorkspaceState, paths: Collection[str] | None, *, trust_registry: bool = True
) -> dict[str, FileObservation | None]:
    known = state.artifacts
    if paths is None:
        listed, registered = listing.files(), set(known)
        declared = listing.declarations(state.policy, listed).of
    else:
        declared = listing.declarations(state.policy).of
        # A file that the registry has needs no word from git, which would take longer than the rest of an edit.
        listed = {path for path in paths if path in known and trust_registry}
        scopes = set(paths) - listed
        inside = tuple(f"{scope}/" for scope in scopes)
        registered = {path for path in known if path in scopes or path.startswith(inside)} if scopes else set()
        if scopes := {path for path in scopes if _matters(path, declared) or os.path.isdir(root / path)}:
            listed |= listing.files(scopes)
    files = FileReader(root)
    seen: dict[str, FileObservation | None] = {}
    for path in listed:
        if path not in known and not _matters(path, declared):
            continue
        shown = path if path.isascii() else printable(path)
        if path.endswith("/"):
            seen[shown] = inner_repository(shown, known.get(shown))
        elif shown != path:
            seen[shown] = obstructed(shown, known.get(shown), NeverRead("its name is not UTF-8"))
        else:
            seen[path] = glance(files, path, known.get(path), state.policy, declared(path))
    for path in registered - seen.keys():
        seen[path] = obstructed(path, known[path], _why_unlisted(files, path), declared(path))
    return seen


def _matters(path: str, declared: Callable[[str], Declared | None]) -> bool:
    return path.endswith("/") or interest(path, declared(path)) is not Interest.NONE


def changes_declarations(root: Path, listing: Listing, state: WorkspaceState, paths: Collection[str]) -> bool:
    """Whether a change at these paths may change what is declared of other files, as a new `.gitattributes` does."""
    unknown = [path for path in paths if path not in state.artifacts]
    folders = [path for path in unknown if os.path.isdir(root / path)]
    inner = listing.files(folders) - state.artifacts.keys() if folders else ()
    return any(map(may_declare, (*unknown, *inner)))


def _why_unlisted(files: FileReader, path: str) -> Exception:
    """Say why a known file is not listed: it is gone, or it lies in a folder that cannot be entered."""
    try:
        with suppress(Missing, NeverRead):
            files.stamp(path)
    except Unavailable as obstacle:
        return obstacle
    return Missing()


def _is_news(observation: FileObservation, state: WorkspaceState) -> bool:
    known = state.artifacts.get(observation.path)
    if known is None or observation.outcome is ReadOutcome.UNAVAILABLE:
        return observation.alters(known)
    return observation.alters(known) or observation.stamp != known.stamp
