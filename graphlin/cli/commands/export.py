"""Print the graph as JSON, a diagram or a page to share, or the recorded facts"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.output import emit_bytes
from graphlin.cli.progress import progress_bar
from graphlin.daemon.access import ask, ask_json
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--view", choices=("all", "system"), default="all", help="every node (default), or services and stores alone"
    )
    parser.add_argument(
        "--format", choices=("json", "mermaid", "dot", "html"), default="json", help="default: json; html works offline"
    )
    parser.add_argument("--revision", type=int, metavar="N", help="an earlier revision (default: the current one)")
    parser.add_argument("--with-source", action="store_true", help="with html, include the redacted evidence lines")
    parser.add_argument("--facts", action="store_true", help="only what was recorded, as JSON for `graphlin import`")


def run(project: Project, args: Namespace) -> None:
    if args.with_source and args.format != "html":
        raise UserError("Only a page can hold source lines; add --format html, or drop --with-source")
    if args.facts and (args.format, args.view, args.revision) != ("json", "all", None):
        raise UserError("Recorded facts are exported whole, as JSON; drop --format, --view and --revision")
    choice = {"view": args.view, "revision": args.revision}
    with progress_bar() as report:
        if args.facts:
            from msgspec.json import format as format_json

            document = format_json(ask_json(project, "facts", {"export": True}, report))
        elif args.format == "json":
            document = ask_json(project, "graph", choice, report)
        elif args.format == "html":
            document = ask(project, "html", choice | {"with_source": args.with_source}, report).encode()
        else:
            document = ask(project, "diagram", choice | {"format": args.format}, report).encode()
    emit_bytes(document)
