"""Opens the map in the user's browser."""

import os
import sys
import webbrowser
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from threading import Thread

from graphlin.daemon.client import Client

_OPEN_LINK = "import sys, webbrowser; sys.exit(not webbrowser.open(input()))"
_FAILS_WITHIN_S = 3


def open_browser(client: Client) -> bool:
    # Without a display, the only browsers to be found would take over the terminal.
    can_open = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return can_open and (webbrowser.open if sys.stdout.isatty() else _open_detached)(client.link())


def _open_detached(link: str) -> bool:
    """Open a link so that the browser holds none of our pipes, which a host waits on, and outlives the host."""
    command = [sys.executable, "-P", "-c", _OPEN_LINK]
    opener = Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
    try:
        opener.communicate(link.encode(), _FAILS_WITHIN_S)
    except TimeoutExpired:
        Thread(target=opener.wait, daemon=True).start()  # Some browsers return only once they are closed.
    return not opener.returncode
