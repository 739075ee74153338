"""Write Graphlin's plugin packages for each coding agent into a folder

A package adds skills and commands to the hook and the MCP server. It is the alternative to `graphlin install`.
"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphlin.cli.output import emit
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project

_USAGE = """Wrote the packages. Install one with its host:
  Claude Code  claude plugin marketplace add {0} && claude plugin install graphlin@graphlin
  Codex        codex plugin marketplace add {0} && codex plugin add graphlin@graphlin
  Gemini CLI   gemini extensions install {0}/gemini
  Hermes       mkdir -p ~/.hermes/plugins && cp -R {0}/hermes/graphlin ~/.hermes/plugins && graphlin install hermes
  Others       {0}/portable holds the skills and the MCP server, in the Agent Plugins format"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new or empty folder, or one that this command wrote")
    parser.add_argument("--shareable", action="store_true", help="find Graphlin on PATH, to suit other machines")


def run(project: Project, args: Namespace) -> None:
    from graphlin.install.launch import Launch, this_installation
    from graphlin.install.packages import packages

    files = packages(Launch() if args.shareable else this_installation(project))
    folder: Path = args.folder.absolute()
    try:
        if folder.exists() and any(folder.iterdir()) and not (folder / "hermes/graphlin/hook.json").exists():
            raise UserError(f"{folder} holds other files; give a new or empty folder")
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {error.filename} ({error.strerror}); give another folder") from None
    emit(_USAGE.format(shlex.quote(str(folder))))
