"""The door for hook payloads."""

import json
import posixpath
from collections.abc import Callable

from graphlin.core.activity.events import Event, Unknown
from graphlin.core.activity.hosts import claude, codex, gemini, hermes, kiro
from graphlin.core.activity.payload import Fields, Payload

_ADAPTERS: dict[str, Callable[[Payload], list[Event]]] = {
    "claude": claude.events,
    "codex": codex.events,
    "gemini": gemini.events,
    "hermes": hermes.events,
    "kiro": kiro.events,
}


def observe(
    host: str, cwd: str, root: str, payload: bytes, resolve: Callable[[str], str] = posixpath.normpath
) -> list[Event]:
    """The events in one payload, which a hook that ran in `cwd` sent. Junk gives `Unknown`, never an error.

    `resolve` makes an absolute path canonical, as `root` is.
    """
    if host not in _ADAPTERS:
        return [Unknown()]
    try:
        fields = Fields(json.loads(payload.decode("utf-8-sig", errors="replace")))
        return _ADAPTERS[host](Payload(host, fields, posixpath.join(cwd, fields.text("cwd")), root, resolve))
    except (ValueError, RecursionError):
        return [Unknown()]
