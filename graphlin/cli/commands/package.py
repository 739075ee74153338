"""Write Graphlin's plugin packages for each coding agent into a folder

A package adds skills and commands to the hook and the MCP server. It is the alternative to `graphlin install`.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphlin.cli.output import emit
from graphlin.install.packages import write_packages
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new or empty folder, or one that this command wrote")
    parser.add_argument("--shareable", action="store_true", help="find Graphlin on PATH, to suit other machines")


def run(project: Project, args: Namespace) -> None:
    usage = write_packages(project, args.folder.absolute(), shareable=args.shareable)
    emit(f"Wrote the packages. Install one with its host:\n{usage}")
