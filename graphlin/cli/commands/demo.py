"""The `demo` command, which plays the script in `graphlin.cli.demo`."""

import signal
import sys
import time
from argparse import Namespace
from contextlib import suppress

from graphlin.cli.commands import command, flag, number, option
from graphlin.cli.commands.daemon import show_map
from graphlin.cli.demo.agent import ScriptedAgent
from graphlin.cli.demo.project import DemoProject, demo_project
from graphlin.cli.demo.story import STORY
from graphlin.cli.output import say
from graphlin.worktree.project import Project

_SPEED = number(float, 0.1, 1000, "a number from 0.1 to 1000")
_BETWEEN_SCENES_S = 2.0
_WAIT_FOR_BROWSER_S = 120


@command(
    flag("--no-open", "print a link instead of opening a browser"),
    option("--speed", type=_SPEED, default=1.0, help="play this many times as fast (default: 1)"),
    flag("--exit", "wait for no browser, and leave when the script ends"),
)
def demo(project: Project, args: Namespace) -> None:
    """Watch a scripted agent build a small system, offline and with no key

    The hook, parser and classifier are the real ones. The classifier's answers are scripted, and are not Jev's.
    It all happens in a temporary folder, which is deleted at the end.
    """

    def pause(seconds: float) -> None:
        time.sleep(seconds / args.speed)

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), demo_project(pause) as demo:
        agent = ScriptedAgent(demo.project.root, pause)
        demo.caption(STORY.opening, 0)
        say(f"An offline demo, in {demo.project.root}. The agent and the classifier's answers are scripted.")
        show_map(demo.client, in_browser=not args.no_open)
        if not args.exit:
            _await_browser(demo)
        pause(_BETWEEN_SCENES_S)
        for position, scene in enumerate(STORY.scenes, 1):
            say(f"{position}/{len(STORY.scenes)}  {scene.caption}")
            demo.caption(scene.caption, position)
            agent.report("UserPromptSubmit")
            for step in scene.steps:
                agent.play(step)
            demo.catch_up()
            pause(_BETWEEN_SCENES_S)
            agent.report("Stop")
        demo.caption(STORY.closing, len(STORY.scenes) + 1)
        say("That is all. To map a project of your own, run `graphlin` in it.")
        if not args.exit:
            say("The map stays live, and follows any edit that you make in the folder. Ctrl-C ends the demo.")
            signal.pause()


def _await_browser(demo: DemoProject) -> None:
    """Wait for a browser to open the map: two minutes for a person, and ten seconds for a script."""
    deadline = time.monotonic() + (_WAIT_FOR_BROWSER_S if sys.stderr.isatty() else 10)
    say("It starts when the map is open.")
    while not demo.caption(STORY.opening, 0) and time.monotonic() < deadline:
        time.sleep(0.2)
