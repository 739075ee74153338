"""Prints data to standard output and messages to standard error, with terminal control characters made harmless."""

import json
import re
import sys
from contextlib import suppress

from graphlin.core.render.phrases import harmless
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project

# JSON lets a string hold these controls and direction marks as they are, and a terminal would act on them.
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def emit(text: str) -> None:
    emit_bytes("\n".join(map(harmless, text.removesuffix("\n").split("\n"))).encode())


def emit_json(value: object) -> None:
    emit_bytes(json.dumps(value, indent=2, default=_unstructured).encode())


def emit_bytes(content: bytes) -> None:
    """Print a document, such as an export, as it is. Its own format has already escaped the project's text."""
    if sys.stdout.isatty():
        content = _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", content.decode()).encode()
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.write(b"" if content.endswith(b"\n") else b"\n")
    sys.stdout.buffer.flush()


def say(line: str) -> None:
    print(harmless(line), file=sys.stderr, flush=True)


def say_notes(project: Project) -> None:
    """Tell the user, once, what happened when the project was given its state."""
    with suppress(OSError):
        for line in project.notes_file.read_bytes().decode(errors="replace").splitlines():
            say(line)
        project.notes_file.unlink()


def confirm(act: str, question: str) -> bool:
    """Ask a yes-or-no question. With no terminal, raise an error that names the `act`, such as "Approving T1"."""
    if not sys.stdin.isatty():
        raise UserError(f"{act} needs confirmation; run this on a terminal, or pass --yes")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _unstructured(value: object) -> object:
    from graphlin.model.wire import converter  # Takes 80 ms to import, and `status --json` has no need of it.

    return converter.unstructure(value)
