"""A repository with two worktrees, and the state that release 0.1.0 (commit 3a63729, store format 1) stored for it.

`format1/` was written by `python -m tests.projects.released PATH`, with the path of that release's `graphlin`. For each
worktree it holds a dump of every database, the small files, and the answers that the release gave.
"""

import json
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.recorded.library import FILES, anchor, entity
from tests.support import project as scratch
from tests.support.daemon import wait_for
from tests.support.payloads import edited, hook_socket
from tests.support.project import ScratchProject

FOLDER = Path(__file__).with_name("format1")
SECRET = "Summer2024"
SETTINGS = f'from decouple import config\n\nDB_PASSWORD = config("DB_PASSWORD", default="{SECRET}")\n'
FIRST = FILES | {"settings.py": SETTINGS, "graphlin.toml": '[checks]\ntests = ["true"]\n'}
EDITS = {"shop/tax.py": "def rate():\n    return 1.25\n", "shop/ship.py": "def ship():\n    pass\n"}
MERGED = {
    "facts": ["Final", "Net", "Taxed"],
    "pins": ["module:shop/prices.py", "module:shop/tax.py"],
    "on": ["read_source"],
}
"""What the two worktrees share once both are upgraded."""
SERVER = """\
app.get("/users", () => {
  function load() {}
});
setTimeout(() => warm());
setTimeout(() => sweep());
"""
ON_A_BRANCH = {"jobs.js": 'bus.on("paid", () => ship());\n'}
ANONYMOUS = [f"function:{id}" for id in ("app.js#<lambda1>.load", *(f"app.js#<lambda{n}>" for n in (1, 2, 3)))]
"""Ids that the release gave. A third project, `anonymous`, has a note on each, and on the function `ON_A_BRANCH`."""


def worktrees(folder):
    """The repository as it was when the release last saw it, with no state."""
    main, linked = _first_commit(folder)
    return main.write(EDITS), linked


def with_state(folder):
    main, linked = worktrees(folder)
    return restore("main", main), restore("linked", linked)


def restore(name, project):
    project.state_dir.mkdir(parents=True)
    for file in (FOLDER / name).iterdir():
        if file.suffix == ".sql":
            with closing(sqlite3.connect(project.state_dir / f"{file.stem}.db")) as connection:
                connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {file.read_text()}")
        elif file.name != "answers.json":
            (project.state_dir / file.name).write_bytes(file.read_bytes())
    return project


def answers(name):
    return json.loads((FOLDER / name / "answers.json").read_bytes())


def _first_commit(folder):
    main = ScratchProject(folder, "main").write(FIRST)
    main.commit()
    main.git("worktree", "add", "-q", "../linked")
    return main, ScratchProject(folder, "linked", git=False)


def _use_main(project, daemon):
    _record(daemon, entity("Net", description="Prices are net"), entity("Taxed", anchor("def rate", "shop/tax.py")))
    daemon.post("/api/positions", {"levels": {"folder:shop": {"home": {"module:shop/tax.py": _pin(10)}}}})
    token = daemon.post("/api/agent/task", {"action": "open", "title": "Raise the tax", "paths": ["shop/tax.py"]})
    edit = {"path": "shop/tax.py", "old": "1.2", "new": "1.25"}
    daemon.post("/api/agent/task", {"action": "patch", "token": token["token"], "edits": [edit]})
    project.write({"shop/ship.py": EDITS["shop/ship.py"]}).run("task", "allow", "--yes")
    with hook_socket(project) as send:
        send(edited("shop/ship.py"))
    wait_for(lambda: daemon.get("/api/activity")["calls"])
    project.run("policy", "persist_evidence", "on", "--yes")


def _use_linked(project, daemon):
    _record(daemon, entity("Net", description="Prices are net of tax"), entity("Final", anchor("if order.is_final:")))
    home = {"module:shop/tax.py": {"x": 0, "y": 0}, "module:shop/prices.py": _pin(20)}
    daemon.post("/api/positions", {"levels": {"folder:shop": {"home": home}}})
    project.run("task", "open", "Allow refunds")
    project.run("policy", "display_evidence", "off")


def _use_anonymous(project, daemon):
    notes = [{"node": id, "description": id[9:]} for id in (*ANONYMOUS, "function:jobs.js#<lambda1>")]
    daemon.post("/api/act/record", {"facts": {"descriptions": notes}, "origin": "agent"})
    daemon.post("/api/positions", {"levels": {"module:app.js": {"home": {ANONYMOUS[1]: _pin(30)}}}})
    project.run("task", "open", "Page the users")
    (project.root / "jobs.js").unlink()
    project.run("scan")


def _record(daemon, *entities):
    daemon.post("/api/act/record", {"facts": {"entities": entities}, "origin": "agent"})


def _pin(at):
    return {"x": at, "y": at, "pinned": True}


def _dump(name, project, use):
    daemon = project.start()
    use(project, daemon)
    latest = project.graph()["revision"]
    given = {
        "facts": project.json("export", "--facts"),
        "task": project.json("task", "show", "T1", "--json"),
        "positions": daemon.get("/api/positions"),
        "calls": daemon.get("/api/activity")["calls"],
        "history": {n: sorted(scratch.node_ids(daemon.graph(revision=n))) for n in range(1, latest + 1)},
    }
    project.run("stop")
    (folder := FOLDER / name).mkdir(parents=True, exist_ok=True)
    (folder / "answers.json").write_text(json.dumps(given) + "\n")
    for file in filter(Path.exists, (project.state_dir / "policy.json", project.state_dir / "rules.json")):
        (folder / file.name).write_bytes(file.read_bytes())
    for file in project.state_dir.glob("*.db"):
        with closing(sqlite3.connect(file)) as connection:
            [version] = connection.execute("PRAGMA user_version").fetchone()
            lines = [*connection.iterdump(), f"PRAGMA user_version = {version};", ""]
        (folder / f"{file.stem}.sql").write_text("\n".join(lines))


if __name__ == "__main__":
    scratch.ScratchProject.executable = sys.argv[1]
    with TemporaryDirectory() as temporary:
        main, linked = _first_commit(temporary)
        time.sleep(3)  # The release stores no timestamps for files that have only just changed.
        with closing(main):
            _dump("main", main, _use_main)
            _dump("linked", linked, _use_linked)
        with closing(ScratchProject(temporary, "anonymous").write({"app.js": SERVER} | ON_A_BRANCH)) as project:
            _dump("anonymous", project, _use_anonymous)
