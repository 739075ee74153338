"""Start or stop the daemon, get its status, ask the doctor why nothing shows, or open the map in the user's browser."""

from collections.abc import Callable, Iterable, Iterator

from graphlin.core.render.phrases import Json
from graphlin.core.render.status import outline_lines, trouble_lines
from graphlin.daemon.browser import open_browser
from graphlin.daemon.client import running_daemon
from graphlin.daemon.launch import stop_daemon
from graphlin.mcp.line import Line
from graphlin.mcp.schema import fields, one_of
from graphlin.worktree.project import printable


def _start(line: Line) -> Iterable[str]:
    line.daemon()
    return _status(line)


def _stop(line: Line) -> Iterator[str]:
    yield "Stopped. The next question starts it again." if stop_daemon(line.project) else "No daemon is running."


def _status(line: Line) -> Iterator[str]:
    root = printable(str(line.project.root))
    if not (client := running_daemon(line.project)):
        yield f"Not watching {root}. The action `start`, or any question, starts the daemon."
        return
    status = client.status()
    yield f"Watching {root} (pid {status['pid']})"
    yield from (*outline_lines(status), *trouble_lines(status))
    yield "Privacy: " + ", ".join(f"{switch} {'on' if on else 'off'}" for switch, on in status["policy"].items())


def _doctor(line: Line) -> Iterator[str]:
    from graphlin.install.doctor import diagnose

    for finding in diagnose(line.project):
        yield f"{finding.level}: {finding.message}" + (f" → {finding.remedy}" if finding.remedy else "")


def _open(line: Line) -> Iterator[str]:
    if open_browser(line.daemon()):
        yield "The map is open in the user's browser."
    else:
        yield "No browser can be opened from here. Ask the user to run `graphlin open` in their own terminal."


_ACTIONS: dict[str, Callable[[Line], Iterable[str]]] = {
    "start": _start,
    "stop": _stop,
    "status": _status,
    "doctor": _doctor,
    "open": _open,
}

SCHEMA = fields("action", action=one_of(_ACTIONS))


def call(line: Line, arguments: Json) -> Iterable[str]:
    return _ACTIONS[arguments["action"]](line)
