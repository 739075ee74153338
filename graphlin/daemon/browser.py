"""Opens the map in the user's browser."""

import os
import sys
import webbrowser

from graphlin.daemon.client import Client


def open_browser(client: Client) -> bool:
    # Without a display, the only browsers to be found would take over the terminal.
    can_open = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return can_open and webbrowser.open(client.link())
