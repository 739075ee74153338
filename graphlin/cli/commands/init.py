"""The `init` command, which writes a first `graphlin.toml`."""

import os
from argparse import Namespace

from graphlin.cli.asking import ask
from graphlin.cli.commands import command, flag
from graphlin.cli.output import emit, emit_bytes
from graphlin.core.config import CONFIG_FILE
from graphlin.model.errors import UserError
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.proposal import PROPOSE
from graphlin.worktree.project import Project

_EXISTS = f"{CONFIG_FILE} exists already, and is left as it is; run `graphlin init --print` to see the proposal"


@command(flag("--print", "print the proposal, and write nothing"))
def init(project: Project, args: Namespace) -> None:
    """Propose a graphlin.toml from the layering that the code already keeps"""
    path = project.root / CONFIG_FILE
    if not args.print and os.path.lexists(path):
        raise UserError(_EXISTS)
    proposal = ask(project, PROPOSE, NoParams())
    if args.print:
        emit_bytes(proposal.text.encode())
        return
    is_ours = False
    try:
        with open(path, "xb") as file:  # This fails on a file or a link that has appeared since.
            is_ours = True
            file.write(proposal.text.encode())
    except FileExistsError:
        raise UserError(_EXISTS) from None
    except OSError as error:
        if is_ours:
            path.unlink()
        raise UserError(f"{CONFIG_FILE} cannot be written ({error.strerror}); run `graphlin init --print`") from None
    emit(
        f"Wrote {CONFIG_FILE}. Layers: {proposal.layers}. Other rules: {proposal.forbidden}. "
        f"Rules that nearly hold, as comments: {proposal.nearly}.\nRead it, then run `graphlin check`."
    )
