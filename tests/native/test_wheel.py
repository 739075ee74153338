"""One wheel, built from the source distribution, holds all of Graphlin and runs with neither Rust nor Node."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from tests.support import project as support
from tests.support.daemon import wait_for

CHECKOUT = Path(__file__).parents[2]
BUILD_S = 900


def maturin(*arguments, cwd, **variables):
    """Shares the checkout's Cargo folder, so the dependencies are compiled once."""
    environment = os.environ | {"CARGO_TARGET_DIR": str(CHECKOUT / "target")} | variables
    command = [sys.executable, "-m", "maturin", *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=BUILD_S)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    built = maturin("sdist", "--out", folder, cwd=CHECKOUT)
    assert built.returncode == 0, built.stderr
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    return next(folder.glob("*/pyproject.toml")).parent


def test_the_installed_wheel_scans_serves_the_viewer_and_hears_the_hook(source, project, tmp_path, monkeypatch):
    built = maturin("build", "--release", "--out", tmp_path, cwd=source)
    assert built.returncode == 0, built.stderr
    [wheel] = tmp_path.glob("graphlin_live-*-cp311-abi3-*.whl")
    scripts = tmp_path / "env" / "bin"
    venv.create(scripts.parent, symlinks=True)
    install = ["-m", "pip", "--python", scripts / "python", "install", "--no-deps", "--no-index", "--no-compile", wheel]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    # The dependencies are borrowed. A folder named in a .pth file brings none of its own, so the checkout stays out.
    site = next(scripts.parent.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (scripts / "git").symlink_to(shutil.which("git"))
    project.env["PATH"] = str(scripts)
    project.executable = str(scripts / "graphlin")
    monkeypatch.setattr(support, "HOOK", str(scripts / "graphlin-hook"))

    project.write({"app.py": "def greet():\n    pass\n"})
    assert "app.py:1" in project.run("find", "greet").stdout
    daemon = project.start()
    assets = [file for file in (site / "graphlin" / "static").rglob("*") if file.suffix in (".js", ".css")]
    served = {file.name: daemon.http.get(f"/{file.relative_to(site / 'graphlin' / 'static')}") for file in assets}
    assert all(served[file.name].content == file.read_bytes() for file in assets)
    assert any(name in daemon.http.get("/").text for name in served)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "app.py")}, "tool_use_id": "1"}
    project.hook({"hook_event_name": "PreToolUse", "session_id": "s", **read})
    wait_for(lambda: [call["paths"] for call in daemon.get("/api/activity")["calls"]] == [["app.py"]])


@pytest.mark.parametrize(("lost", "product"), [("hooks/hook.rs", "graphlin-hook"), ("web/package.json", "index.html")])
def test_a_build_that_cannot_make_a_part_fails_and_names_it(source, tmp_path, lost, product):
    (source / lost).rename(tmp_path / "kept")
    (source / lost).write_text("broken")
    try:
        built = maturin("build", "--release", "--out", tmp_path, cwd=source)
    finally:
        (tmp_path / "kept").replace(source / lost)
    assert built.returncode != 0
    assert product in built.stderr.partition("Cannot build")[2]
    assert not list(tmp_path.glob("*.whl"))
