"""The `control` tool, by which an agent starts, stops or checks the daemon, or opens the map."""

from collections.abc import Callable, Iterable, Iterator

from attrs import asdict

from graphlin.core.answers.status import DaemonStatus
from graphlin.core.render.status import summary_lines, trouble_lines
from graphlin.daemon.browser import open_browser
from graphlin.daemon.client import running_daemon
from graphlin.daemon.launch import stop_daemon
from graphlin.install.doctor import diagnose
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import Arguments, fields, one_of
from graphlin.mcp.tools import tool
from graphlin.model.wire import converter
from graphlin.worktree.project import printable


def _start(connection: AgentConnection) -> Iterable[str]:
    connection.daemon()
    return _status(connection)


def _stop(connection: AgentConnection) -> Iterator[str]:
    yield "Stopped. The next question starts it again." if stop_daemon(connection.project) else "No daemon is running."


def _status(connection: AgentConnection) -> Iterator[str]:
    root = printable(str(connection.project.root))
    if not (client := running_daemon(connection.project)):
        yield f"Not watching {root}. The action `start`, or any question, starts the daemon."
        return
    status = converter.structure(client.status(), DaemonStatus)
    yield f"Watching {root} (pid {status.pid})"
    yield from (*summary_lines(status), *trouble_lines(status, client.rule_notes()))
    yield "Privacy: " + ", ".join(f"{switch} {'on' if on else 'off'}" for switch, on in asdict(status.policy).items())


def _doctor(connection: AgentConnection) -> Iterator[str]:
    for finding in diagnose(connection.project):
        yield f"{finding.level}: {finding.message}" + (f" → {finding.remedy}" if finding.remedy else "")


def _open(connection: AgentConnection) -> Iterator[str]:
    if open_browser(connection.daemon()):
        yield "The map is open in the user's browser."
    else:
        yield "No browser can be opened from here. Ask the user to run `graphlin open` in their own terminal."


_ACTIONS: dict[str, Callable[[AgentConnection], Iterable[str]]] = {
    "start": _start,
    "stop": _stop,
    "status": _status,
    "doctor": _doctor,
    "open": _open,
}


@tool(fields("action", action=one_of(_ACTIONS)))
def control(connection: AgentConnection, arguments: Arguments) -> Iterable[str]:
    """Control the daemon. doctor says why nothing shows; open opens the map for the user."""
    return _ACTIONS[arguments["action"]](connection)
