"""Runs commands and daemons in forks of a process that has loaded Graphlin, which saves each up to a second.

A fork is still a process of its own, with its caller's folder, environment and open files. It starts at the real entry
point, and the server has run no command, so it knows nothing of any project.
"""

import atexit
import fcntl
import gc
import marshal
import os
import pkgutil
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from itertools import cycle
from pathlib import Path
from select import select
from types import SimpleNamespace

import graphlin
from graphlin.daemon import launch
from graphlin.packs import load_rules, load_secret_rules

_CLIENT = [sys.executable, "-I", "-S", str(Path(__file__).with_name("fork_client.py"))]
_NOT_LOADED = ("graphlin.__main__", "graphlin.daemon.__main__", "graphlin.install.templates", "graphlin.mcp")
# Commands take turns at two servers, so that what one stores is read under another seed of `hash`, as in real use.
_TURNS = cycle(range(2))


def forked(command):
    """The command line that runs a Python script and its arguments in a fork."""
    return _client(_address(next(_TURNS)), command)


def _client(address, command, more_files=()):
    return [*_CLIENT, address, ",".join(map(str, (0, 1, 2, *more_files))), *command]


@cache
def _address(turn):
    """Starts a server, which ends when this process does."""
    address = f"{tempfile.mkdtemp()}/socket"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": {}, "start_new_session": True}
        server = subprocess.Popen(command, pass_fds=[listener.fileno()], **options)
    atexit.register(lambda: (server.stdin.close(), server.wait()))
    return address


def _load():
    gc.disable()
    for module in pkgutil.walk_packages(graphlin.__path__, "graphlin."):
        if not module.name.startswith(_NOT_LOADED):
            import_module(module.name)
    load_rules(), load_secret_rules()
    gc.freeze()
    gc.enable()


def _start_daemon(address, command, *, pass_fds, **options):
    return subprocess.Popen(_client(address, command[command.index("-m") :], pass_fds), pass_fds=pass_fds, **options)


def _next_caller(listener):
    """Returns in a new fork for each caller, and never in the server."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        if sys.stdin in select([listener, sys.stdin], [], [])[0]:
            shutil.rmtree(Path(listener.getsockname()).parent)
            os.killpg(0, signal.SIGKILL)  # The server leads its own group, which holds any command that timed out.
        caller = listener.accept()[0]
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return caller
        caller.close()


def _run_for(caller):
    """Runs the caller's command in one more fork, so that this one can report however that ends."""
    received = socket.recv_fds(caller, 1, 8)[1]
    with caller.makefile("rb") as stream:
        command, numbers, folder, environment, leads_session = marshal.loads(stream.read())
    files = [fcntl.fcntl(file, fcntl.F_DUPFD, max(numbers) + 1) for file in received]
    _close(received)
    if child := os.fork():
        _close(files)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with suppress(OSError):
            caller.send(bytes([status if status >= 0 else 128 - status]))
        os._exit(0)
    caller.close()
    for file, number in zip(files, numbers, strict=True):
        os.dup2(file, number)
    _close(files)
    if leads_session:
        os.setsid()
    os.chdir(folder)
    os.environ.update(environment)
    if command[0] == "-m":
        sys.argv = command[1:]
        runpy.run_module(command[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = command
        runpy.run_path(command[0], run_name="__main__")


def _close(files):
    for file in files:
        os.close(file)


if __name__ == "__main__":
    _load()
    listening = socket.socket(fileno=int(sys.argv[1]))
    launch.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": partial(_start_daemon, listening.getsockname())})
    _run_for(_next_caller(listening))
