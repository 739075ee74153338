"""The options and the printing that are shared by commands whose answer can be text or JSON."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TypeVar

from graphlin.cli.commands import Option, option
from graphlin.cli.output import emit, emit_json

T = TypeVar("T")


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def listing_options(*formats: str, limit: int = 25) -> list[Option]:
    entries = f"entries in each list; 0 for all (default: {limit})"
    return [
        option("--format", choices=("text", "json", *formats), default="text", help="default: text"),
        option("--limit", type=count, default=limit, metavar="N", help=entries),
    ]


def print_answer(args: Namespace, answer: T, as_text: Callable[[T], str]) -> None:
    if args.format == "json":
        emit_json(answer)
    elif text := as_text(answer):
        emit(text)
