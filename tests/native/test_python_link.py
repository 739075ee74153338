"""The native linker gives a Python file the edges, gaps, outline and reads that the one in Python does, or declines."""

import sysconfig
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

import graphlin
from graphlin.core.extract.facts import decode_facts
from graphlin.core.languages import RESOLVERS
from graphlin.core.languages.python.native import NativeLinker
from graphlin.core.link.edges import link_file
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.outline import outline_of
from graphlin.core.link.project import Entry, Files, ProjectView
from graphlin.core.link.reach import own_calls
from graphlin.core.link.readers import pack_reads
from tests.extraction.cases import load_cases
from tests.native.programs import PROGRAMS
from tests.native.projects import PROJECTS
from tests.support.linking import Mapped, encoded_facts


def assert_alike(texts):
    encoded, files = encoded_facts(texts), Files("project")
    for path, facts in encoded.items():
        list(files.replace(path, facts and decode_facts(facts)))
    reports = NativeLinker("project").update(encoded, list)
    assert reports.keys() == {
        path for path, file in files.facts.items() if file.language == "python" and not file.skipped
    }
    for path, report in reports.items():
        file, project = files.facts[path], ProjectView(files)
        evaluator = Evaluator(project, RESOLVERS)
        callees = own_calls(evaluator, file)
        links = link_file(evaluator, file, callees)
        assert report.links(file) == links, path
        assert report.outline() == outline_of(file, callees, links), path
        [reads] = pack_reads(path, project.reads)
        assert unordered(report.reads_json) == unordered(reads), path


def unordered(reads):
    return json.decode(reads, type=dict[str, set[Entry]])


def sources_in(root, *folders):
    return {str(file.relative_to(root)): file.read_bytes() for each in folders for file in (root / each).rglob("*.py")}


@settings(max_examples=400)
@given(PROJECTS)
def test_random_projects(project):
    assert_alike(project)


@given(PROGRAMS, PROGRAMS)
def test_random_syntax(one, other):
    assert_alike({"a/__init__.py": one, "a/b/c.py": other})


def test_the_extraction_cases():
    for case in load_cases():
        if any(path.endswith(".py") for path in case.files):
            assert_alike(case.files)


def test_real_code():
    assert_alike(sources_in(Path(graphlin.__file__).parents[1], "graphlin"))
    assert_alike(sources_in(Path(sysconfig.get_path("purelib")), "trio", "attr", "httpx", "_pytest"))


@given(PROJECTS, PROJECTS, st.data())
def test_an_edited_project_links_as_a_new_one_does(before, after, data):
    edits = {path: after.get(path) for path in data.draw(st.sets(st.sampled_from(sorted(before | after))))}
    mapped = Mapped(before)
    mapped.edit(edits)
    assert mapped.content == Mapped(before | edits).content


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "class C0:\n def f(self): pass\n" + "".join(f"class C{n + 1}(C{n}): pass\n" for n in range(3_000))},
        {f"m{n}.py": f"from m{n + 1} import *\n" for n in range(1_000)} | {"a.py": "from m0 import *\nC3000 = A\n"},
    ],
    ids=["bases", "wildcards"],
)
def test_a_chain_of_great_length_is_declined_and_becomes_a_named_gap(files):
    files = files | {"use.py": "from a import C3000\nC3000().f()\n"}
    reports = NativeLinker("project").update(encoded_facts(files), list)
    assert "use.py" not in reports
    assert Mapped(files).gaps["use.py"].unparsed == "nested too deeply to link"


def test_facts_cut_short_are_declined():
    [facts] = encoded_facts({"a.py": "class A:\n def f(self, g): g(self.f, k=[1, 'x'])\n"}).values()
    linker = NativeLinker("project")
    assert linker.update({"a.py": facts}, list)
    for length in range(len(facts)):
        assert not linker.update({"a.py": facts[:length]}, list)


def test_an_interrupt_meanwhile_is_not_swallowed():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        NativeLinker("project").update(encoded_facts({"a.py": "f()"}), interrupted)
