"""The command that follows a node down to the tables, topics and outside services that it reaches."""

from argparse import Namespace

from graphlin.cli.commands import command, flag, option
from graphlin.cli.commands.queries import SELECTOR, from_root
from graphlin.cli.listing import print_answer
from graphlin.cli.output import emit
from graphlin.daemon.client import start_refresh
from graphlin.worktree.project import Project


@command(
    SELECTOR,
    option("to", nargs="?", metavar="TO", help="a second selector, to give the paths from the first to this one"),
    option("--format", choices=("text", "json", "mermaid"), default="text", help="default: text"),
    flag("--source", "quote each step's line, redacted"),
    flag("--all", "list every way, however long that is; JSON always does"),
)
def trace(project: Project, args: Namespace) -> None:
    """Follow a node down to the tables, topics and outside services that it reaches, or to another node"""
    refresh = start_refresh(project)
    # These take 100 ms to import, which pass while the daemon looks at the files.
    from graphlin.cli.asking import ask
    from graphlin.core.render.traces import trace_text
    from graphlin.workspace.usecases.trace import TRACE, TraceParams

    selector, to = from_root(project, args.selector), args.to and from_root(project, args.to)
    traced = ask(
        project, TRACE, TraceParams(selector, to, args.source, not args.all and args.format != "json"), refresh
    )
    if args.format == "mermaid":
        from graphlin.core.render.sequences import to_sequence  # Takes 35 ms to import.

        emit(to_sequence(traced))
    else:
        print_answer(args, traced, lambda answer: trace_text(answer, args.all))
