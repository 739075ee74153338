"""The demo's scratch project, with a real daemon whose classifier is the scripted one."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from attrs import frozen

from graphlin.cli.demo.answers import MODEL, serve_answers
from graphlin.cli.demo.story import STORY
from graphlin.daemon.access import act, ask_daemon
from graphlin.daemon.client import Client
from graphlin.daemon.launch import POLL_S, ensure_daemon, stop_daemon
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.policy import POLICY, PolicyParams
from graphlin.workspace.usecases.summary import SUMMARY
from graphlin.worktree.project import Project

_ABANDONED_S = 3600
"""How long the demo's daemon idles before it exits, should this process be killed."""


@frozen
class DemoProject:
    """The demo's temporary project, and the client of its daemon."""

    project: Project
    client: Client

    def caption(self, text: str, step: int) -> int:
        """Show a caption in the viewer, and give the number of browsers that are watching."""
        reply = self.client.request("/api/demo", {"caption": text, "step": step, "steps": len(STORY.scenes)})
        return int(json.loads(reply)["viewers"])

    def catch_up(self) -> None:
        """Wait until the map shows the files as they are, with the classifier's answers."""
        ask_daemon(self.client, SUMMARY, NoParams())
        while not self.client.status()["idle"]:
            time.sleep(5 * POLL_S)


@contextmanager
def demo_project(pause: Callable[[float], None]) -> Iterator[DemoProject]:
    """Set up a temporary project with a daemon of its own. It touches none of the user's data or keys."""
    with ExitStack() as stack:
        temporary = stack.enter_context(TemporaryDirectory(prefix="graphlin-demo-", ignore_cleanup_errors=True))
        folder = Path(temporary).resolve()
        project = Project(folder / "bookshop", folder / "data")
        project.root.mkdir()
        server = stack.enter_context(serve_answers(pause))
        Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        os.environ.update(
            GRAPHLIN_DATA_DIR=str(project.data_dir),
            TYPESAFE_BASE_URL=f"http://127.0.0.1:{server.server_port}",
            TYPESAFE_API_KEY="no-key-is-needed",
            TYPESAFE_DEFAULT_MODEL=MODEL,
            # A repository above the temporary folder must have no say in what is ignored.
            GIT_CEILING_DIRECTORIES=str(folder),
        )
        stack.callback(stop_daemon, project)
        client = ensure_daemon(project, idle_exit_s=_ABANDONED_S)
        for switch in ("send_source", "persist_evidence"):
            act(project, POLICY, PolicyParams(switch, on=True, confirmed=True))
        yield DemoProject(project, client)
