"""The coding agents that Graphlin works with. Each has one module here, which gives its descriptor as `HOST`."""

import posixpath
from collections.abc import Callable, Collection
from contextlib import suppress

from graphlin.core.activity.events import UnknownEvent
from graphlin.core.activity.payload import HookPayload
from graphlin.core.activity.routing import RoutedEvents, route
from graphlin.core.hosts import claude, codex, gemini, hermes, kiro

HOSTS = {host.name: host for host in (claude.HOST, codex.HOST, gemini.HOST, hermes.HOST, kiro.HOST)}


def observe(
    host: str, folder: str, roots: Collection[str], payload: bytes, resolve: Callable[[str], str] = posixpath.normpath
) -> RoutedEvents:
    """Turn one payload, sent by a hook that ran in `folder`, into events for the worktrees at `roots`.

    Junk gives `UnknownEvent`, never an error. `resolve` makes an absolute path canonical, as the roots are.
    """
    if host in HOSTS:
        with suppress(ValueError, RecursionError):
            sent = HookPayload.parse(host, folder, payload)
            return route(HOSTS[host].events(sent), (sent.cwd, folder), roots, resolve)
    return route([UnknownEvent()], (folder,), roots, resolve)
