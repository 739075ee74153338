"""The entry point of `graphlin`: finds the command, runs it, and turns its result or error into an exit status."""

import atexit
import os
import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import NoReturn

from graphlin import __version__
from graphlin.cli.commands import COMMANDS, SCANNING, load_command
from graphlin.cli.output import confirm, say, say_notes
from graphlin.core.render.phrases import harmless
from graphlin.model.errors import ScanUnconfirmed, UserError
from graphlin.workspace.memory import tune_for_command
from graphlin.worktree.project import Project, locate

_DEFAULT_COMMAND = "start"
_RUN_BY_AGENTS = ("mcp", "gate")
_DESCRIPTION = """A live, evidence-backed architecture map of a repository.
With no command, graphlin starts watching this project and opens its map."""
_EPILOG = """All state lives under GRAPHLIN_DATA_DIR (default: the user's state directory).
Exit status: 0 done, 1 a rule or check failed, 2 bad input."""


class _Parser(ArgumentParser):
    """An argument parser that raises `UserError` instead of printing its usage and exiting."""

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see `{self.prog} --help`")


def main() -> NoReturn:
    tune_for_command()
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except UserError as error:
        say(f"graphlin: {error}")
        status = 2
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 141
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        say(f"graphlin: {cause}; mend that and try again")
        status = 2
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    # Freeing a large graph object by object would take longer than some commands do.
    atexit._run_exitfuncs()
    os._exit(status)


def _run(arguments: Sequence[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    first_word = _first_word(arguments)
    if first_word is not None and first_word not in COMMANDS:
        raise UserError(f"There is no command {first_word!r}; {_instead_of(first_word)}")
    if first_word is None and not {"-h", "--help", "--version"} & set(arguments):
        first_word, arguments = _DEFAULT_COMMAND, [_DEFAULT_COMMAND, *arguments]
    args = _parser(first_word).parse_args(arguments)
    project = locate(getattr(args, "project", None))
    try:
        if not getattr(args, "allows_scan", False):
            try:
                return int(args.run(project, args) or 0)
            except ScanUnconfirmed as refusal:
                if not sys.stdin.isatty():
                    raise
                if not confirm("Scanning", f"{harmless(refusal.cause)}. Scan all of it?"):
                    say("Nothing was scanned. Change to a project's folder, or name one with --project.")
                    return 1
        _allow_scan(project)
        return int(args.run(project, args) or 0)
    finally:
        if first_word not in _RUN_BY_AGENTS:
            say_notes(project)


def _allow_scan(project: Project) -> None:
    # These take 30 ms to import, which `status` and the gate do without.
    from graphlin.daemon.launch import settle
    from graphlin.workspace.projects.first_scan import allow_scan

    settle(project)
    allow_scan(project)


def _first_word(arguments: Sequence[str]) -> str | None:
    """Find the command's name among the arguments. Only `--project` may come before it."""
    if arguments and arguments[0].startswith("--project"):
        return _first_word(arguments[1 if "=" in arguments[0] else 2 :])
    return arguments[0] if arguments and not arguments[0].startswith("-") else None


def _instead_of(word: str) -> str:
    if close := get_close_matches(word, COMMANDS, 1):
        return f"did you mean `graphlin {close[0]}`?"
    return "name a project's folder with --project" if os.path.isdir(word) else "see `graphlin --help`"


def _parser(chosen: str | None) -> ArgumentParser:
    """Build the parser of the chosen command or, with none, one that only lists the commands."""
    shared = _Parser(add_help=False)
    where = "the project's root (default: the worktree that holds the current directory)"
    shared.add_argument("--project", metavar="DIR", default=SUPPRESS, help=where)
    layout = RawDescriptionHelpFormatter
    parser = _Parser("graphlin", description=_DESCRIPTION, epilog=_EPILOG, parents=[shared], formatter_class=layout)
    parser.add_argument("--version", action="version", version=f"graphlin {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if chosen:
        command = load_command(chosen)
        own = choices.add_parser(chosen, description=command.help, parents=[shared], formatter_class=layout)
        own.set_defaults(command=chosen, run=command.run)
        for add_to in command.options:
            add_to(own)
        if chosen in SCANNING:
            unasked = "scan without asking, even a home folder or a huge one outside git"
            own.add_argument("--yes", dest="allows_scan", action="store_true", help=unasked)
    else:
        for name, (_, summary) in COMMANDS.items():
            choices.add_parser(name, help=summary)
    return parser
