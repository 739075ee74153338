"""The route that streams server-sent events, beginning with the patches that a listener missed."""

from collections.abc import AsyncIterator

import trio
from quart import Blueprint, Response, request

from graphlin.daemon.daemon import Daemon
from graphlin.daemon.feed import commit_event, event, reset_event
from graphlin.daemon.routes import daemon
from graphlin.workspace.writer import Commit

routes = Blueprint("events", __name__, url_prefix="/api")

MAX_MISSED_OPERATIONS = 2_000
_KEEP_ALIVE_S = 15
_RECONNECT = b"retry: 500\n"


@routes.get("/events")
async def events() -> Response:
    after = request.headers.get("Last-Event-ID") or request.args.get("after")
    response = Response(_stream(daemon(), after), content_type="text/event-stream")
    response.timeout = None
    return response


async def _stream(daemon: Daemon, after: str | None) -> AsyncIterator[bytes]:
    with daemon.feed.listening() as listener:
        revision = daemon.feed.revision
        # Without an id, a browser that reconnects before the first patch could not say what it has missed.
        yield _RECONNECT + event("status", daemon.status(), revision if after is None else None)
        if daemon.siblings.published:
            yield event("worktrees", daemon.siblings.published)
        if after is not None and after != str(revision) and not daemon.is_gone:
            yield await trio.to_thread.run_sync(_missed, daemon, after, revision)
        while True:
            news = b":\n\n"
            with trio.move_on_after(_KEEP_ALIVE_S):
                news = await listener.take()
            yield news


def _missed(daemon: Daemon, after: str, revision: int) -> bytes:
    if not (after.isdecimal() and len(after) < 18 and (base := int(after)) <= revision):
        return reset_event(revision)
    read = daemon.workspace.read
    patches = read(lambda view: view.store.journal.patches_between(base, revision, MAX_MISSED_OPERATIONS))
    if patches is None:
        return reset_event(revision)
    return b"".join(commit_event(Commit(number, patch)) for number, patch in enumerate(patches, base + 1))
