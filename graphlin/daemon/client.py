"""Finds a project's daemon and sends it requests. It imports little, so that a command starts at once."""

import json
from collections.abc import Mapping
from contextlib import closing, suppress
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from graphlin import __version__
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from http.client import HTTPConnection

LOOPBACK = "127.0.0.1"
TOKEN_FILE = "token"
SOCKET_FILE = "hook.sock"
LOG_FILE = "daemon.log"
_HANDSHAKE_S = 2.0
_NOT_OUR_DAEMON = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.SERVICE_UNAVAILABLE)


class DaemonGone(UserError):
    """No daemon answered at the recorded address, or it stopped during the request."""

    def __init__(self) -> None:
        super().__init__("The daemon stopped before it answered; try again")


class Client(NamedTuple):
    """The address and the token of one daemon, and the requests that can be sent to it."""

    pid: int
    port: int
    token_file: Path

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def request(self, path: str, body: Mapping[str, object] | None = None, timeout: float | None = None) -> bytes:
        """Send a request and give the body of its reply. It is a POST if it has a body, and otherwise a GET."""
        return read_reply(self.send(path, body, timeout))

    def send(self, path: str, body: Mapping[str, object] | None, timeout: float | None = None) -> "HTTPConnection":
        """Send a request, and give the connection on which its reply will come."""
        from http.client import HTTPConnection  # Takes 30 ms to import, and often no daemon runs.

        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        connection = HTTPConnection(LOOPBACK, self.port, timeout=timeout)
        try:
            connection.request(method, path, content, {"Authorization": f"Bearer {self.token_file.read_text()}"})
        except (OSError, ValueError):
            connection.close()
            raise DaemonGone from None
        return connection

    def status(self) -> dict[str, Any]:
        """Fetch the daemon's status, which proves it alive. It is left as plain JSON, since its release may differ."""
        with suppress(UserError, ValueError, KeyError, TypeError):
            status: dict[str, Any] = json.loads(self.request("/api/status", timeout=_HANDSHAKE_S))
            if status["pid"] == self.pid:
                return status
        raise DaemonGone

    def rule_notes(self) -> list[str]:
        """Fetch the notes that `check` would print about the rules, such as a selector that matches nothing."""
        with suppress(UserError, ValueError, KeyError):
            return list(json.loads(self.request("/api/view/violations", {}, _HANDSHAKE_S))["notes"])
        return []

    def link(self) -> str:
        """Make a link that signs one browser in, once."""
        return f"{self.address}/#token={json.loads(self.request('/api/link', {}))['token']}"


def read_reply(connection: "HTTPConnection") -> bytes:
    """Read the body of a daemon's reply, and close the connection."""
    from http.client import HTTPException  # See `Client.send`.

    with suppress(OSError, HTTPException, ValueError, KeyError, TypeError), closing(connection):
        response = connection.getresponse()
        body = response.read()
        if response.status == HTTPStatus.OK:
            return body
        if response.status not in _NOT_OUR_DAEMON:
            raise UserError(json.loads(body)["error"])
    raise DaemonGone


def recorded_daemon(project: Project) -> Client | None:
    """Give a client for the daemon that the project's state folder names, without checking that it still runs."""
    try:
        record = json.loads(project.daemon_file.read_bytes())
        return Client(int(record["pid"]), int(record["port"]), project.state_dir / TOKEN_FILE)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def running_daemon(project: Project) -> Client | None:
    client = recorded_daemon(project)
    try:
        version = client.status()["version"] if client else __version__
    except DaemonGone:
        return None
    if version != __version__:
        raise UserError(f"The daemon is Graphlin {version} and this is {__version__}; run `graphlin stop` first")
    return client


class StartedRefresh(NamedTuple):
    """A request, sent and not yet answered, that the daemon check every file for changes."""

    client: Client
    connection: "HTTPConnection"


def start_refresh(project: Project) -> StartedRefresh | None:
    """Have the daemon, if one runs, start checking the files for changes while the command is still importing."""
    with suppress(DaemonGone):
        if client := running_daemon(project):
            return StartedRefresh(client, client.send("/api/ask/summary", {}))
    return None
