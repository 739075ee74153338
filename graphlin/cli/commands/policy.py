"""The `policy` command, which shows or sets the privacy switches: whether source is read, shown, stored or sent."""

import sys
from argparse import Namespace

from attrs import asdict, fields_dict

from graphlin.cli.commands import command, flag, option
from graphlin.cli.output import confirm, emit, emit_json, say
from graphlin.daemon.access import act, peek_daemon
from graphlin.daemon.client import running_daemon
from graphlin.daemon.switches import current_policy, spread_switches
from graphlin.jev.endpoint import configured_endpoint
from graphlin.model.policy import Policy
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.policy import DESTINATION, POLICY, PolicyParams
from graphlin.worktree.project import Project

_CONSEQUENCES = {
    "read_source": "Graphlin will parse this project's files, and store the names and line numbers that it finds.",
    "display_evidence": "The viewer and commands will show this project's source lines, with secrets redacted.",
    "persist_evidence": "Graphlin will store copies of this project's files, with secrets redacted, on this machine.",
    "send_source": "What has been sent cannot be taken back.",
}


@command(
    option("switch", nargs="?", choices=list(fields_dict(Policy)), metavar="SWITCH", help="one of the above"),
    option("setting", nargs="?", choices=("on", "off"), help="without it, the switch is only shown"),
    flag("--yes", "turn a switch on without asking"),
    flag("--json", "print the switches as JSON"),
)
def policy(project: Project, args: Namespace) -> int:
    """Show or set a privacy switch

      read_source       parse the content of files; off leaves file names and activity only (default: on)
      display_evidence  show redacted source lines in the viewer and in commands (default: on)
      persist_evidence  store redacted copies of files, to show the lines of earlier revisions (default: off)
      send_source       send redacted snippets to the classifier (default: off)

    All worktrees of a repository share the switches.
    Turning a switch off takes effect at once, and erases what it forbids. Turning one on asks first.
    """
    switches = asdict(current_policy(project))
    if args.setting:
        on = args.setting == "on"
        if on and args.switch == "send_source" and not switches[args.switch] and (args.yes or sys.stdin.isatty()):
            say(_disclosure(project))
        question = f"{_CONSEQUENCES[args.switch]}\nTurn {args.switch} on?"
        if on and not switches[args.switch] and not args.yes and not confirm(f"Turning {args.switch} on", question):
            emit(f"{args.switch} stays off")
            return 1
        switches = asdict(act(project, POLICY, PolicyParams(args.switch, on, confirmed=True)))
        spread_switches(project)
    shown = {name: value for name, value in switches.items() if args.switch in (None, name)}
    if args.json:
        emit_json(shown)
    else:
        emit("\n".join(f"{name} {'on' if value else 'off'}" for name, value in shown.items()))
    return 0


def _disclosure(project: Project) -> str:
    """Tell the user what turning on `send_source` would send to the classifier, and to which address."""
    # A daemon that is running sends by its own environment, so it is the one to ask.
    client = running_daemon(project)
    url = peek_daemon(client, DESTINATION, NoParams()).url if client else configured_endpoint().url
    return (
        f"Snippets of this project's source will be sent to the classifier at {url}: the functions in which the "
        "parser left a call open, their imports, and the names of the project's services and stores. That happens "
        "when a file changes or an agent reads it. Secrets that the local filter finds are redacted, and credential "
        "files are never read. `graphlin classify --dry-run` shows the requests."
    )
