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
from graphlin.core.link.outcome import link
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
        assert link(files, path, report).findings == link(files, path, None).findings, path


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
    assert reports["use.py"].is_declined
    assert Mapped(files).gaps["use.py"].unparsed == "nested too deeply to link"


def test_an_edit_anywhere_in_a_declined_chain_is_followed():
    files = {f"m{n}.py": f"from m{n + 1} import *\n" for n in range(300)} | {"use.py": "from m0 import *\ntarget()\n"}
    for end in (150, 190, 196, 198, 199):
        mapped, edit = Mapped(files), {f"m{end}.py": "def target(): pass\n"}
        mapped.edit(edit)
        assert mapped.content == Mapped(files | edit).content


@pytest.mark.parametrize(
    "source",
    [f"from m import {'a' * 20_000} as x\n" + call * 2_000 for call in ("x()\n", "f(x[0]())\n")],
    ids=["outline", "values"],
)
def test_a_file_that_would_take_too_much_memory_is_declined(source):
    assert NativeLinker("project").update(encoded_facts({"a.py": source}), list)["a.py"].is_declined


@pytest.mark.parametrize("length", [1, 14, 15, 30])
def test_the_end_of_a_long_chain_of_calls_is_recognised(length):
    model = "from sqlalchemy.orm import DeclarativeBase\nclass User(DeclarativeBase):\n    __tablename__ = 'users'\n"
    query = "from models import User\nfrom sqlalchemy.orm import Session\ndef f(s: Session):\n    q = s.query(User)\n"
    files = {"models.py": model, "app.py": query + "    q = q.filter(User.id)\n" * length + "    q.delete()\n"}
    assert_alike(files)
    assert "writes" in {edge.relation for edge in Mapped(files).graph.edges_from("function:app.py#f")}


def test_facts_cut_short_are_passed_over():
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
