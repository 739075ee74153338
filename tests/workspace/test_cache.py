"""Nothing is parsed or linked twice, and the graph still equals a clean scan's."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphlin.core.pipeline import linker
from graphlin.core.privacy import spans
from graphlin.daemon.launch import reach
from graphlin.model.errors import UserError
from graphlin.store import cache
from graphlin.workspace import observation, survey
from graphlin.workspace.baseline import compare_if, compare_with
from graphlin.workspace.workspace import Workspace
from tests.extraction.test_drift import CASES, changed_text
from tests.projects.helpers import linked, opened
from tests.store.test_store import executing, overwrite
from tests.support.project import ScratchProject
from tests.support.usecases import act

SHOP = {
    "compose.yaml": "services:\n  shop: {build: .}\n",
    "hosts.py": 'RATES = "https://rates.acme.io/v1"\nUNUSED = "one"\n\n\ndef helper(): ...\n',
    "rates.py": "import requests\nfrom hosts import RATES\n\n\ndef fetch():\n    requests.get(RATES)\n",
    "user.py": "from hosts import helper\n\nhelper()\n",
    "bystander.py": "def alone(): ...\n",
}


@pytest.fixture
def work(monkeypatch):
    """Call it for the paths that were parsed, and those that were linked, since the last call."""
    parsed, relinked, parse, link = set(), set(), observation.parse, linker.link
    monkeypatch.setattr(observation, "parse", lambda path, *rest: parsed.add(path) or parse(path, *rest))
    monkeypatch.setattr(linker, "link", lambda files, rules, path: relinked.add(path) or link(files, rules, path))

    def take():
        done = set(parsed), set(relinked)
        parsed.clear(), relinked.clear()
        return done

    return take


def elements(graph):
    snapshot = graph.snapshot()
    return snapshot.nodes, snapshot.edges


def scanned(project):
    """What a new process finds."""
    with opened(project) as workspace:
        return workspace.read(lambda view: (elements(view.graph), view.state.gaps))


def clean(project):
    with tempfile.TemporaryDirectory() as folder:
        project.data_dir, own = Path(folder), project.data_dir
        try:
            return scanned(project)
        finally:
            project.data_dir = own


def externals(found):
    return [node.name for node in found[0][0] if node.kind == "external"]


def test_a_new_process_parses_the_edited_file_and_links_only_what_read_the_change(project, work):
    scanned(project.write(SHOP))
    assert work() == (set(SHOP), set(SHOP))
    scanned(project.write({"bystander.py": "def other(): ...\n"}))
    assert work() == ({"bystander.py"}, {"bystander.py"})
    found = scanned(project.write({"hosts.py": SHOP["hosts.py"].replace("rates.", "fees.")}))
    assert work() == ({"hosts.py"}, {"hosts.py", "rates.py"})
    assert externals(found) == ["fees.acme.io"]
    assert found == clean(project)


def test_deleting_a_file_that_was_never_read_does_not_cost_the_saved_state(project, work):
    scanned(project.write(SHOP | {"data.json": "{}"}))
    scanned(project.write({"hosts.py": SHOP["hosts.py"] + "\n\ndef more(): ...\n"}))
    work()
    found = scanned(project.write({"data.json": None}))
    assert work() == (set(), set())
    assert found == clean(project)


def test_a_literal_that_the_filter_hides_is_still_seen_to_change(project):
    server = "import {paths} from './paths';\nconst app = require('express')();\napp.post(paths.password, () => {});\n"
    scanned(project.write({"app.js": server, "paths.js": "export const paths = { password: '/Summer2024' };\n"}))
    found = scanned(project.write({"paths.js": "export const paths = { password: '/Winter2025' };\n"}))
    assert found == clean(project)


def test_lines_that_differ_only_in_where_their_spaces_are_do_not_pass_for_each_other(project):
    text = 'def f():\n    print("hello world")    \n    if 1:\n        print("hello world")\n'
    scanned(project.write({"a.py": text, "b.py": "import a\na.f()\n"}))
    assert scanned(project.write({"a.py": f"{text}# More\n"})) == clean(project)


def test_nothing_is_compared_before_the_first_scan_ends(project):
    project.write(SHOP).commit()
    with reach(project.located), closing(Workspace(project.located)) as workspace:
        with pytest.raises(UserError, match="first scan has not ended"):
            workspace.read(lambda view: compare_with(view, "HEAD"))
        assert workspace.state.revision == 0


def test_a_move_that_takes_a_cycle_out_of_its_exemption_is_a_new_violation(project):
    rules = '[audit]\ncycles = "error"\n[[exempt]]\nfrom = "path:legacy/**"\nto = "path:legacy/**"\nreason = "Old"\n'
    files = {"legacy/a.js": "import './b';\nfunction a() {}\n", "legacy/b.js": "import './a';\nfunction b() {}\n"}
    project.write(files | {"graphlin.toml": rules}).commit()
    project.git("mv", "legacy", "core")
    assert "import cycle" in project.run("diff", status=None).stdout


def test_one_more_dependency_or_an_unused_alias_relinks_no_module(project, work):
    files = {
        "package.json": '{"devDependencies": {\n"vite": "1"\n}}',
        "tsconfig.json": '{"compilerOptions": {"paths": {\n"@/*": ["./*"]\n}}}',
        "a.ts": "import 'vite';\nimport { b } from '@/b';\nb();\n",
        "b.ts": "export function b() {}\n",
    }
    scanned(project.write(files))
    for path, row in (("package.json", '"extra": "1"'), ("tsconfig.json", '"~/*": ["./x/*"]')):
        work()
        found = scanned(project.write({path: files[path].replace("\n}", f",\n{row}\n}}")}))
        assert work() == ({path}, {path})
    assert found == clean(project)


def test_going_back_to_an_earlier_branch_does_no_work(project, work):
    project.write(SHOP).commit()
    first = scanned(project)
    scanned(project.write({"hosts.py": "RATES = 'https://other.acme.io'\n", "user.py": None}))
    project.git("checkout", ".")
    work()
    assert scanned(project) == first
    assert work() == (set(), set())


def test_a_new_worktree_goes_on_from_anothers_results(project, work):
    project.write(SHOP).commit()
    first = scanned(project)
    work()
    assert scanned(linked(project)) == first
    assert work() == (set(), set())


def test_what_depends_on_the_folders_name_is_linked_again_in_a_worktree_of_another_name(project):
    project.write({"__init__.py": "", "a.py": "from project.b import f\nf()\n", "b.py": "def f(): ...\n"}).commit()
    first, other = scanned(project), linked(project)
    assert first != scanned(other) == clean(other)


def test_a_diff_and_a_patch_link_only_what_they_change(project, work):
    project.write(SHOP).commit()
    scanned(project)
    with opened(project.write({"user.py": "def new(): ...\n"})) as workspace:
        work()
        comparison = workspace.read(lambda view: compare_with(view, "HEAD"))
        assert work() == (set(), set())
        assert elements(comparison.after) == workspace.read(lambda view: elements(view.graph))
        patch = {"bystander.py": b"import user\n"}
        trial = workspace.read(lambda view: compare_if(view, patch, {}))
        assert work() == ({"bystander.py"}, {"bystander.py"})
        project.write(patch), workspace.refresh()
        assert work() == (set(), set())
    assert elements(trial.after) == clean(project)[0]
    project.git("checkout", ".")
    assert elements(comparison.before) == clean(project)[0]


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        overwrite,
        executing("UPDATE entries SET body = x'00'"),
        executing("DELETE FROM entries WHERE rowid % 2"),
        executing("UPDATE trees SET body = 'text'"),
    ],
)
def test_a_damaged_cache_costs_only_time(project, damage):
    scanned(project.write(SHOP))
    damage(project.repository_dir / "cache.db")
    assert scanned(project.write({"hosts.py": "RATES = 'https://fees.acme.io'\n"})) == clean(project)
    assert not list(project.state_dir.glob("*.damaged-*"))


def test_a_full_cache_keeps_what_a_worktree_uses_and_drops_the_rest(project, work, monkeypatch):
    monkeypatch.setattr(cache, "MAX_SPARE_BYTES", 0)
    scanned(project.write(SHOP))
    for number in range(5):
        scanned(project.write({"bystander.py": f"def f{number}(): ...\n"}))
    with closing(sqlite3.connect(project.repository_dir / "cache.db")) as connection:
        assert connection.execute("SELECT count(*) FROM entries").fetchone() == (2 * len(SHOP),)
    work()
    scanned(project.write({"bystander.py": ""}))
    assert work() == ({"bystander.py"}, {"bystander.py"})


def test_turning_read_source_off_deletes_the_cache_and_keeps_it_away(project):
    with opened(project.write(SHOP)) as workspace:
        assert (project.repository_dir / "cache.db").exists()
        act(workspace, "policy", {"switch": "read_source", "on": False})
        workspace.refresh()
    assert not list(project.repository_dir.glob("cache.db*"))
    assert b"helper" not in project.stored_bytes()


def test_a_file_that_changes_and_changes_back_around_a_start_is_read_again(project):
    first = scanned(project.write(SHOP))
    with opened(project) as workspace:
        project.write({"hosts.py": "RATES = 'https://fees.acme.io'\n"})
        workspace.warm()
        project.write(SHOP)
        workspace.refresh()
    assert scanned(project) == first


def test_a_file_whose_literals_cannot_be_traced_is_parsed_each_time_and_never_stored(project, work, monkeypatch):
    expected = clean(project.write(SHOP))
    monkeypatch.setattr("graphlin.core.facts.parsed.spans_of", Mock(side_effect=spans.TooCostly))
    assert scanned(project) == expected
    assert b"acme.io/v1" not in project.stored_bytes()
    work()
    assert externals(scanned(project.write({"bystander.py": ""}))) == ["rates.acme.io"]
    assert "hosts.py" in work()[0]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(CASES), st.data())
def test_edits_between_processes_leave_no_trace(case, data):
    files = dict(case.files)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "CONFIRM_MISSING_S", 0)
        scanned(project := ScratchProject(folder, git=False).write(files))
        for _ in range(data.draw(st.integers(1, 4))):
            path = data.draw(st.sampled_from(sorted(files)))
            options = [changed_text(files[path]), st.none()] if files[path] else []
            files[path] = data.draw(st.one_of(*options, st.just(case.files[path])))
            found = scanned(project.write({path: files[path]}))
            if not any(gaps.damaged_lines for gaps in found[1].values()):
                assert found == clean(project)
