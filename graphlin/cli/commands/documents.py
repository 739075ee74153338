"""The commands that write the map out as a document, and read recorded facts in from one."""

import json
import sys
from argparse import Namespace
from typing import Any

from msgspec.json import format as format_json

from graphlin.cli.asking import ask
from graphlin.cli.commands import command, flag, option
from graphlin.cli.output import emit, emit_bytes
from graphlin.core.render.facts import import_lines
from graphlin.core.render.phrases import report
from graphlin.core.text import decode_text
from graphlin.daemon.access import act
from graphlin.model.errors import UserError
from graphlin.workspace.usecases.export import DIAGRAM, GRAPH, HTML, DiagramParams, GraphParams, HtmlParams
from graphlin.workspace.usecases.facts import FACTS_JSON, RECORD, FactsParams, RecordParams
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.project import Project


@command(
    option(
        "--view", choices=("all", "system"), default="all", help="every node (default), or services and stores alone"
    ),
    option(
        "--format", choices=("json", "mermaid", "dot", "html"), default="json", help="default: json; html works offline"
    ),
    option("--revision", type=int, metavar="N", help="an earlier revision (default: the current one)"),
    flag("--development", "keep in the system view what exists only for development, tests or CI"),
    flag("--with-source", "with html, include the redacted evidence lines"),
    flag("--facts", "only what was recorded, as JSON for `graphlin import`"),
)
def export(project: Project, args: Namespace) -> None:
    """Print the graph as JSON, a diagram or a page to share, or the recorded facts"""
    if args.with_source and args.format != "html":
        raise UserError("Only a page can hold source lines; add --format html, or drop --with-source")
    if args.facts and (args.format, args.view, args.revision) != ("json", "all", None):
        raise UserError("Recorded facts are exported whole, as JSON; drop --format, --view and --revision")
    if args.facts:
        emit_bytes(format_json(ask(project, FACTS_JSON, FactsParams(export=True))))
    elif args.format == "json":
        emit_bytes(ask(project, GRAPH, GraphParams(args.view, args.revision, development=args.development)))
    elif args.format == "html":
        emit_bytes(
            ask(
                project, HTML, HtmlParams(args.view, args.revision, args.with_source, development=args.development)
            ).encode()
        )
    else:
        emit_bytes(
            ask(
                project, DIAGRAM, DiagramParams(args.view, args.revision, args.format, development=args.development)
            ).encode()
        )


_CARTOGRAPHER = "cartographer"
_MODEL = ".cartographer/model.json"
_MAX_BYTES = 12 << 20


@command(
    option("source", metavar="FILE", help=f"a file, - for standard input, or the word {_CARTOGRAPHER}"),
    option("model", nargs="?", metavar="MODEL", help=f"Cartographer's file (default: {_MODEL})"),
)
def import_facts(project: Project, args: Namespace) -> None:
    """Take in recorded facts from `export --facts`, or from Cartographer

    Every anchor is checked against this worktree. A fact whose lines are not here is kept, and shown as stale.
    """
    is_model = args.source == _CARTOGRAPHER
    if args.model and not is_model:
        raise UserError("Import takes one file; run it once for each")
    path = args.model if is_model else args.source
    document = _parsed(_read(path) if path else _read_model(project), path or _MODEL)
    params = RecordParams(document, "cartographer" if is_model or "rootPath" in document else "import")
    emit(report(import_lines(act(project, RECORD, params))))


def _read(path: str) -> bytes:
    if path == "-":
        return sys.stdin.buffer.read(_MAX_BYTES + 1)
    with open(path, "rb") as file:
        return file.read(_MAX_BYTES + 1)


def _read_model(project: Project) -> bytes:
    """Read the map that Cartographer, another tool, left in the project. No symbolic link is followed."""
    try:
        return FileReader(project.root).read(_MODEL, _MAX_BYTES)
    except (Missing, Unavailable, NeverRead) as obstacle:
        why = str(obstacle) or "there is no such file"
        raise UserError(f"{_MODEL} cannot be read ({why}); give the model's path after `cartographer`") from None


def _parsed(content: bytes, name: str) -> dict[str, Any]:
    if len(content) > _MAX_BYTES:
        raise UserError(f"{name} is over {_MAX_BYTES >> 20} MiB; split it")
    try:
        document = json.loads(decode_text(content))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not JSON ({error}); mend it and import it again") from None
    if not isinstance(document, dict):
        raise UserError(f"{name} holds no facts; give what `graphlin export --facts` prints")
    return document
