"""Print the graph as JSON, a diagram or a page to share, or the recorded facts"""

from argparse import ArgumentParser, Namespace

from msgspec.json import format as format_json

from graphlin.cli.asking import ask
from graphlin.cli.output import emit_bytes
from graphlin.model.errors import UserError
from graphlin.workspace.usecases.export import DIAGRAM, GRAPH, HTML, DiagramParams, GraphParams, HtmlParams
from graphlin.workspace.usecases.facts import FACTS_JSON, FactsParams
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
    if args.facts:
        emit_bytes(format_json(ask(project, FACTS_JSON, FactsParams(export=True))))
    elif args.format == "json":
        emit_bytes(ask(project, GRAPH, GraphParams(args.view, args.revision)))
    elif args.format == "html":
        emit_bytes(ask(project, HTML, HtmlParams(args.view, args.revision, args.with_source)).encode())
    else:
        emit_bytes(ask(project, DIAGRAM, DiagramParams(args.view, args.revision, args.format)).encode())
