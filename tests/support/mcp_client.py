"""The official MCP client on a real `graphlin mcp`, for tests that are not asynchronous."""

from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.support.project import GRAPHLIN


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, /, **arguments):
        return self._text(tool, arguments, is_error=False)

    def refusal(self, tool, /, **arguments):
        return self._text(tool, arguments, is_error=True)

    def _text(self, tool, arguments, is_error):
        result = self._portal.call(partial(self._client.call_tool, tool, arguments))
        [content] = result.content
        assert result.is_error == is_error, content.text
        return content.text


@contextmanager
def mcp_session(project, *arguments, name="test-agent", env=None):
    command = StdioServerParameters(
        command=GRAPHLIN, args=["mcp", *arguments], cwd=project.root, env=project.env | (env or {})
    )
    client = Client(command, client_info=Implementation(name=name, version="1"))
    with start_blocking_portal("trio") as portal, portal.wrap_async_context_manager(client) as connected:
        yield Session(portal, connected)
