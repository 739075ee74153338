import json
import subprocess
from contextlib import ExitStack, suppress

import psutil

from tests.support.daemon import is_alive, wait_for

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
MESSAGES = (
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/call", "params": {"name": "find", "arguments": {"text": "main"}}},
)


def asking(project, *arguments):
    server = project.spawn("mcp", *arguments, stdin=subprocess.PIPE)
    server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in MESSAGES)
    server.stdin.flush()
    return server


def daemons_of(project):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if {"graphlin.daemon", str(project.root)} <= set(process.cmdline()) and is_alive(process):
                found.append(process)
    return found


def test_sessions_opened_at_once_and_killed_leave_one_daemon(project, soak):
    project.write({"app.py": "def main():\n    pass\n"})
    with ExitStack() as stack:
        servers = [stack.enter_context(asking(project)) for _ in range(soak(4, 20))]
        for server in servers[::2]:
            # It is killed on its way to the daemon, perhaps while starting one.
            server.stdout.readline()
            server.kill()
        for server in servers[1::2]:
            server.stdout.readline()
            assert "app.py:1" in server.stdout.readline()
            server.kill()
    assert [process.pid for process in daemons_of(project)] == [project.daemon().pid]


def test_only_the_protocol_is_printed_and_an_unused_daemon_exits(project):
    project.write({"app.py": "def main():\n    pass\n"})
    with asking(project, "--idle-exit", "1") as server:
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
        assert [reply["id"] for reply in replies] == [1, 2] and not replies[1]["result"]["isError"]
        wait_for(lambda: not daemons_of(project))
        assert server.communicate() == ("", "")
    assert server.returncode == 0
