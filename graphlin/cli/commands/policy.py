"""Show or set a privacy switch

  read_source       parse the content of files; off leaves file names and activity only (default: on)
  display_evidence  show redacted source lines in the viewer and in commands (default: on)
  persist_evidence  store redacted copies of files, to show the lines of earlier revisions (default: off)
  send_source       send redacted snippets to the classifier (default: off)

Turning a switch off takes effect at once, and erases what it forbids. Turning one on asks first.
"""

import sys
from argparse import ArgumentParser, Namespace

from attrs import asdict, fields_dict

from graphlin.cli.confirm import confirm
from graphlin.cli.output import emit, emit_json, say
from graphlin.daemon.access import act
from graphlin.model.policy import Policy
from graphlin.store.policy import load_policy
from graphlin.worktree.project import Project

_CONSEQUENCES = {
    "read_source": "Graphlin will parse this project's files, and store the names and line numbers that it finds.",
    "display_evidence": "The viewer and commands will show this project's source lines, with secrets redacted.",
    "persist_evidence": "Graphlin will store copies of this project's files, with secrets redacted, on this machine.",
    "send_source": "What has been sent cannot be taken back.",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "switch", nargs="?", choices=list(fields_dict(Policy)), metavar="SWITCH", help="one of the above"
    )
    parser.add_argument("setting", nargs="?", choices=("on", "off"), help="without it, the switch is only shown")
    parser.add_argument("--yes", action="store_true", help="turn a switch on without asking")
    parser.add_argument("--json", action="store_true", help="print the switches as JSON")


def run(project: Project, args: Namespace) -> int:
    switches = asdict(load_policy(project.state_dir))
    if args.setting:
        on = args.setting == "on"
        if on and args.switch == "send_source" and not switches[args.switch] and (args.yes or sys.stdin.isatty()):
            from graphlin.cli.destination import disclosure

            say(disclosure(project))
        if on and not switches[args.switch] and not args.yes and not _confirm(args.switch):
            emit(f"{args.switch} stays off")
            return 1
        switches = act(project, "policy", {"switch": args.switch, "on": on, "confirmed": True})
    shown = {name: value for name, value in switches.items() if args.switch in (None, name)}
    if args.json:
        emit_json(shown)
    else:
        emit("\n".join(f"{name} {'on' if value else 'off'}" for name, value in shown.items()))
    return 0


def _confirm(switch: str) -> bool:
    return confirm(f"Turning {switch} on", f"{_CONSEQUENCES[switch]}\nTurn {switch} on?")
