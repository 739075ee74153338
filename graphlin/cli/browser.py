"""Showing the map."""

from graphlin.cli.output import emit, say
from graphlin.daemon.browser import open_browser
from graphlin.daemon.client import Client


def show_map(client: Client, *, in_browser: bool) -> None:
    """Opens a browser or, failing that, prints a link."""
    if in_browser and open_browser(client):
        say("The map is open in your browser.")
    else:
        say("Open the map with this link, which works once:")
        emit(client.link())
