"""Runs one of a task's checks, such as the tests, with no shell and a time limit, and leaves no process behind."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graphlin.core.privacy import redact
from graphlin.model.errors import UserError

LIMIT_S = 20 * 60
_KEPT_BYTES = 256 << 10
_POLL_S = 0.05


class CommandResult(NamedTuple):
    status: int | None
    """The exit status, or None if it was stopped or its time ran out."""
    output: bytes
    """The last part of standard output and standard error, interleaved."""


def run_command(
    root: Path, command: Sequence[str], limit_s: float = LIMIT_S, is_stopped: Callable[[], bool] = lambda: False
) -> CommandResult:
    environment = {key: value for key, value in os.environ.items() if key != "TYPESAFE_API_KEY"} | {"PWD": str(root)}
    try:
        process = subprocess.Popen(
            command,
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            umask=0o022,
        )
    except OSError as error:
        remedy = "give its path, or start the daemon again from a shell that finds it"
        raise UserError(f"{redact(command[0])[:200]!r} cannot be started ({error.strerror}); {remedy}") from None
    deadline, output = time.monotonic() + limit_s, b""
    with process:
        assert process.stdout
        try:
            # A server that the command left behind may hold the pipe open, so its end is not waited for.
            while time.monotonic() < deadline and not is_stopped():
                has_ended = process.poll() is not None
                is_ready = select.select([process.stdout], [], [], 0 if has_ended else _POLL_S)[0]
                piece = os.read(process.stdout.fileno(), _KEPT_BYTES) if is_ready else b""
                output = (output + piece)[-_KEPT_BYTES:]
                if has_ended:
                    break
                if is_ready and not piece:
                    time.sleep(_POLL_S)
            return CommandResult(process.poll(), output)
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
