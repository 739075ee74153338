"""The viewer draws what there is of the map while the first scan goes on."""

import subprocess
import sys

from playwright.sync_api import expect

from tests.support.daemon import wait_for
from tests.viewer.live import FILES

PAUSED_HALF_WAY = """
import sys
from graphlin.cli.main import main
from graphlin.workspace import survey, workspace

study = survey.study

def after_a_pause(*arguments):
    survey.study = study
    arguments[-1](1200, 5000)
    sys.stdin.readline()
    return study(*arguments)

survey.study, workspace.MIN_PREVIEWED_FILES = after_a_pause, 1
main()
"""


def test_a_preview_is_drawn_beside_the_progress_and_fixes_no_positions(project, viewer):
    command = [sys.executable, "-P", "-c", PAUSED_HALF_WAY, "start", "--no-open"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=project.write(FILES).root, env=project.env, **pipes) as process:
        try:
            viewer.open(process.stdout.readline().strip())
            daemon, progress = project.daemon(idle=False), viewer.page.get_by_text("reading 1,200 of 5,000 files")
            expect(viewer.box("module:core/tax.py")).to_be_visible()
            expect(progress).to_be_visible()
            expect(viewer.page.locator(".pill")).to_have_text("Scanning")
            preview = daemon.get("/api/graph")
            assert (preview["revision"], {node["kind"] for node in preview["nodes"]}) == (0, {"folder", "module"})
            viewer.page.wait_for_timeout(500)  # Longer than the viewer waits to save positions.
            assert daemon.get("/api/positions") == {}

            print(file=process.stdin, flush=True)
            expect(progress).to_have_count(0)
            wait_for(lambda: daemon.get("/api/positions"))
            assert daemon.get("/api/graph") == project.clean_graph()
            viewer.page.goto("about:blank")
        finally:
            process.kill()
