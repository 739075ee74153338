"""Hook payloads in Claude Code's shape, and a way to send many without a process for each."""

import json
import os
import socket
from contextlib import contextmanager


def tool_event(event, tool, arguments, call="call-1", session="session-1", **fields):
    named = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments, "tool_use_id": call}
    return {"session_id": session, **named, **fields}


def edited(path, call="call-1", session="session-1", event="PostToolUse"):
    return tool_event(event, "Edit", {"file_path": str(path)}, call, session)


@contextmanager
def hook_socket(project):
    """Gives `send(payload)`, which does what the hook does."""
    folder = os.open(project.state_dir, os.O_RDONLY)

    def send(payload):
        content = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        with socket.socket(socket.AF_UNIX) as connection:
            # The state folder's own path may be too long for a socket address.
            connection.connect(f"/proc/self/fd/{folder}/hook.sock")
            connection.sendall(b"claude\0%s\0%s" % (os.fsencode(project.root), content))

    try:
        yield send
    finally:
        os.close(folder)
