"""Asking the person at the terminal."""

import sys

from graphlin.model.errors import UserError


def confirm(act: str, question: str) -> bool:
    """`act` names what is at stake, as in "Turning send_source on"."""
    if not sys.stdin.isatty():
        raise UserError(f"{act} needs confirmation; run this on a terminal, or pass --yes")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
