"""The tutorial works as it is written: its files and commands give the output that it shows."""

import re
import subprocess
from contextlib import closing
from pathlib import Path

from tests.support.daemon import wait_for
from tests.support.project import PATIENCE_S, ScratchProject

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*\n)", re.MULTILINE)


def type_in(block, folder, env):
    """Runs a block's commands in one shell, compares what they print, and gives the folder that they end in."""
    script = "".join(COMMAND.findall(block)) + "pwd"
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    output = subprocess.run(["sh", "-c", script], cwd=folder, env=env, text=True, timeout=PATIENCE_S, **options).stdout
    *printed, folder = output.splitlines()
    shown = COMMAND.sub("", block).splitlines()
    patterns = [re.escape(line).replace("…", ".+") for line in shown]
    assert len(printed) == len(shown), output
    assert [line for line, pattern in zip(printed, patterns, strict=True) if not re.fullmatch(pattern, line)] == []
    return Path(folder)


def wait_until_mapped(daemon, path):
    wait_for(lambda: any(node["path"] == path for node in daemon.graph()["nodes"]))


def test_a_reader_who_follows_the_tutorial_sees_what_it_shows(tmp_path):
    with closing(ScratchProject(tmp_path, "shop", git=False)) as shop:
        (tmp_path / "home/.gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
        folder, arrived = shop.root.parent, []
        for language, path, text in BLOCK.findall(PAGE.read_text()):
            if language == "console":
                folder = type_in(text, folder, shop.env | {"BROWSER": "true"})
            elif path:
                daemon = shop.daemon() if shop.located.daemon_file.exists() else None
                (folder / path).write_text(text)
                if daemon and language == "python":
                    wait_until_mapped(daemon, path)
                    arrived.append(path)
        assert arrived == ["admin.py"]
