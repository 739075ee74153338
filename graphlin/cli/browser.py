"""Opens the map for the commands that show it."""

from graphlin.cli.output import emit, say
from graphlin.daemon.browser import open_browser
from graphlin.daemon.client import Client


def show_map(client: Client, *, in_browser: bool) -> None:
    """Open the map in a browser or, failing that, print a link to it."""
    if in_browser and open_browser(client):
        say("The map is open in your browser.")
    else:
        say("Open the map with this link, which works once:")
        emit(client.link())
