"""The coding agents that Graphlin works with. Each has one module here, which gives its descriptor as `HOST`."""

import posixpath
from collections.abc import Callable

from graphlin.core.activity.events import Event, UnknownEvent
from graphlin.core.activity.payload import HookPayload, JsonFields
from graphlin.core.hosts import claude, codex, gemini, hermes, kiro

HOSTS = {host.name: host for host in (claude.HOST, codex.HOST, gemini.HOST, hermes.HOST, kiro.HOST)}


def observe(
    host: str, cwd: str, root: str, payload: bytes, resolve: Callable[[str], str] = posixpath.normpath
) -> list[Event]:
    """Turn one payload, sent by a hook that ran in `cwd`, into events. Junk gives `UnknownEvent`, never an error.

    `resolve` makes an absolute path canonical, as `root` is.
    """
    if host not in HOSTS:
        return [UnknownEvent()]
    try:
        fields = JsonFields.parse(payload)
        return HOSTS[host].events(HookPayload(host, fields, posixpath.join(cwd, fields.text("cwd")), root, resolve))
    except (ValueError, RecursionError):
        return [UnknownEvent()]
