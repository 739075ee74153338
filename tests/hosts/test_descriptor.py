"""A host is one descriptor, and nothing else in Graphlin knows its name."""

import json
import re
from pathlib import Path

from graphlin.core.hosts import HOSTS
from tests.support.daemon import wait_for

ROOT = Path(__file__).parents[2]
LISTED = "from graphlin.core.hosts import HOSTS\nHOSTS[HOST.name] = HOST\n"
PLUGIN = """
from attrs import evolve
from graphlin.core.hosts.descriptor import HookObstacle, PluginPackage

HOST = evolve(
    HOST,
    package=PluginPackage("acme", lambda launch, machine: {"mcp.json": launch.server()}, "acme add {0}/acme"),
    obstacles=lambda here: [HookObstacle("it is off", "turn it on")] if here.exists(here.root + "/off") else [],
)
"""


def test_the_manuals_descriptor_is_all_that_a_new_host_needs(project, tmp_path):
    [module] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/hosts.md").read_text(), re.DOTALL)
    # Python runs this file at start-up, so every command and the daemon have the host in their list.
    (tmp_path / "sitecustomize.py").write_text(module + PLUGIN + LISTED)
    project.env["PYTHONPATH"] = str(tmp_path)
    project.write({"low.py": "", "top.py": "", "graphlin.toml": 'layers = ["path:top.py", "path:low.py"]'}).commit()

    assert "Acme is connected" in project.run("install", "acme", "--gate").stdout
    settings = tmp_path / "home/.acme/settings.json"
    assert all(words in settings.read_text() for words in ("graphlin-hook acme", "gate acme", '"servers"'))

    daemon = project.start()
    project.hook({"hook_event_name": "ToolDone", "tool_name": "save", "tool_input": {"file": "low.py"}}, "acme")
    [call] = wait_for(lambda: daemon.get("/api/activity")["calls"])
    assert (call["host"], call["category"], call["paths"]) == ("acme", "edit", ["low.py"])
    assert "Acme: events have arrived" in project.run("doctor").stdout

    project.write({"low.py": "import top\n", "off": ""})
    stop = json.dumps({"hook_event_name": "Finished", "session_id": "another"})
    assert "low.py depends on top.py" in project.json("gate", "acme", input=stop)["go_on"]
    assert "Acme: it is off" in project.run("doctor", status=1).stdout

    assert f"acme add {tmp_path}/out/acme" in project.run("package", tmp_path / "out").stdout
    assert json.loads((tmp_path / "out/acme/mcp.json").read_text())["args"] == ["mcp"]
    project.run("uninstall", "acme")
    assert not settings.parent.exists()


def test_no_other_module_names_a_host():
    name = re.compile(rf"\b({'|'.join(HOSTS)})\b", re.IGNORECASE)
    package = ROOT / "graphlin"
    naming = {str(file.relative_to(package)) for file in package.rglob("*.py") if name.search(file.read_text())}
    descriptors = {f"core/hosts/{host}.py" for host in HOSTS}
    # The demo plays the part of one host, and the template runs inside another.
    assert naming - descriptors == {"core/hosts/__init__.py", "cli/demo/agent.py", "install/templates/hermes_plugin.py"}
