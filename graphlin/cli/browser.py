"""Showing the map."""

import os
import sys
import webbrowser

from graphlin.cli.output import emit, say
from graphlin.daemon.client import Client


def show_map(client: Client, *, in_browser: bool) -> None:
    """Opens a browser or, failing that, prints a link."""
    # Without a display, the only browsers to be found would take over the terminal.
    can_open = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if in_browser and can_open and webbrowser.open(client.link()):
        say("The map is open in your browser.")
    else:
        say("Open the map with this link, which works once:")
        emit(client.link())
