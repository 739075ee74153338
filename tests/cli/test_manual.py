"""Every command line in the README and the manual runs as it is written, on a project that has the names it uses."""

import json
import os
import pty
import re
import subprocess
from contextlib import closing
from pathlib import Path

from graphlin.cli.commands import COMMANDS
from tests.jev.fake import FakeJev
from tests.support.project import PATIENCE_S

ROOT = Path(__file__).parents[2]
IN_BLOCK = re.compile(r"^(?:\$ |- run: | *entry: )?(graphlin(?: .*?)?)(?: +#.*)?$", re.MULTILINE)
IN_PROSE = re.compile(r"`(graphlin(?: [^`\n]*)?)`")
PLACEHOLDERS = {
    r" \[.*?\]| …": "",
    r"\bHOST\b": "claude",
    r"\bDIR\b": "../packages",
    r"\bCOMMAND\b": "scan",
    r"\bSWITCH on\|off": "display_evidence on",
    r"\| dot .*": "",
    r"\bUpdateVote\b": "place_order",
    r"^graphlin init$": "graphlin init --print",  # The sample has a graphlin.toml already.
}
# These take seconds. tests/jev/test_browser.py and tests/native/test_queries.py run them.
SLOW = ("graphlin demo", "graphlin bench")
SAMPLE = {
    "app/db/orders.py": """
import sqlite3

class User:
    def follow(self):
        sqlite3.connect("shop.db").execute("insert into votes values (1)")

def place_order():
    sqlite3.connect("shop.db").execute("insert into orders values (1)")
""",
    "graphlin.toml": '[checks]\ntests = ["true"]\n',
    ".cartographer/model.json": '{"rootPath": "/shop", "entities": [], "relationships": []}',
}
FACT = {"kind": "boundary", "name": "Totals are whole cents", "members": ["place_order"]}


def command_lines():
    lines = []
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))):
        pieces = page.read_text().split("```")
        lines += (line for block in pieces[1::2] for line in IN_BLOCK.findall(block))
        lines += (line for prose in pieces[::2] for line in IN_PROSE.findall(prose))
    for placeholder, value in PLACEHOLDERS.items():
        lines = [re.sub(placeholder, value, line) for line in lines]
    return [line for line in dict.fromkeys(lines) if line not in SLOW]


def test_the_manual_lists_every_command():
    table = (ROOT / "docs/commands.md").read_text().partition("\n## All commands")[2].partition("\n## ")[0]
    assert set(COMMANDS) <= set(re.findall(r"(\w+)`", table))


def test_every_command_line_of_the_manual_runs(project):
    project.write(SAMPLE).commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    keyboard, terminal = pty.openpty()
    failures = {}
    with closing(FakeJev()) as jev:
        project.env |= jev.env | {"BROWSER": "true", "GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": "../summary"}
        project.start()
        project.run("policy", "send_source", "on", "--yes")
        project.run("install", "claude")
        project.run("import", "-", input=json.dumps({"entities": [FACT]}))
        project.hook({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project.root)})
        for line in command_lines():
            os.write(keyboard, b"y\n")
            stdin = subprocess.DEVNULL if line.startswith(("graphlin mcp", "graphlin gate")) else terminal
            options = {"cwd": project.root, "env": project.env, "stdin": stdin, "timeout": PATIENCE_S}
            done = subprocess.run(["sh", "-c", line], capture_output=True, text=True, **options)
            if done.returncode != 0 or "Traceback" in done.stderr:
                failures[line] = done.stderr or done.stdout
            if line == "graphlin stop":
                project.start()
    os.close(keyboard), os.close(terminal)
    assert failures == {}
