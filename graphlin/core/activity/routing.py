"""Decides which of a repository's worktrees each event of an agent belongs to."""

import posixpath
from collections.abc import Callable, Collection, Iterable

from attrs import evolve

from graphlin.core.activity.events import CallSeen, Event
from graphlin.core.activity.payload import is_usable_path, redacted

_LONGEST_PATH = 1024

RoutedEvents = dict[str | None, list[Event]]
"""Events by the root of their worktree. Those that belong to none of the worktrees are under None."""


def route(
    events: Iterable[Event], folders: Iterable[str], roots: Collection[str], resolve: Callable[[str], str]
) -> RoutedEvents:
    """Give a tool call to each worktree that holds its files, and any other event to the one where the agent works.

    That is the worktree of the first of `folders` to lie in one. A call's paths become relative, and are redacted.
    """
    home = next(filter(None, (_worktree_of(resolve(folder), roots) for folder in folders)), None)
    routed: RoutedEvents = {}
    for event in events:
        if isinstance(event, CallSeen):
            for root, paths in (_by_worktree(map(resolve, event.paths), roots) or {home: []}).items():
                routed.setdefault(root, []).append(evolve(event, paths=tuple(dict.fromkeys(paths))))
        else:
            routed.setdefault(home, []).append(event)
    return routed


def _by_worktree(paths: Iterable[str], roots: Collection[str]) -> dict[str | None, list[str]]:
    found: dict[str | None, list[str]] = {}
    for path in paths:
        if root := _worktree_of(path, roots):
            relative = path[len(root) :].lstrip("/")
            is_shown = is_usable_path(relative) and len(relative) <= _LONGEST_PATH
            found.setdefault(root, []).extend([redacted(relative)] if is_shown else [])
    return found


def _worktree_of(path: str, roots: Collection[str]) -> str | None:
    """Find the innermost worktree that holds a path, since one may lie inside another."""
    return max((root for root in roots if f"{path}/".startswith(posixpath.join(root, ""))), key=len, default=None)
