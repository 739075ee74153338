"""The options and the output of the commands that print an answer as text or JSON."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from graphlin.cli.output import emit, emit_json
from graphlin.worktree.project import Project, printable

T = TypeVar("T")

SELECTOR_HELP = (
    "a node id, KIND:NAME or path:GLOB, such as table:votes or 'function:User.*'; or a name, a file or FILE:LINE"
)


def add_listing_options(parser: ArgumentParser, *formats: str, limit: int = 25) -> None:
    parser.add_argument("--format", choices=("text", "json", *formats), default="text", help="default: text")
    parser.add_argument(
        "--limit", type=count, default=limit, metavar="N", help=f"entries in each list; 0 for all (default: {limit})"
    )


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def from_root(project: Project, selector: str) -> str:
    """Rewrite a selector that is an absolute path, or one from the current folder, to start at the project's root."""
    path = re.sub(r":[0-9]+$", "", selector)
    if "/" in path and os.path.exists(path) and (real := Path(os.path.realpath(path))).is_relative_to(project.root):
        selector = f"./{real.relative_to(project.root)}{selector[len(path) :]}"
    return printable(selector)


def print_answer(args: Namespace, answer: T, as_text: Callable[[T], str]) -> None:
    if args.format == "json":
        emit_json(answer)
    elif text := as_text(answer):
        emit(text)
