"""Linking records every part of another file that it looks at. One that it did not would leave a stale edge."""

import pytest

from graphlin.core.link.dependents import readers_affected
from graphlin.core.link.project import ProjectFacts, export_key
from graphlin.core.link.reads import BodyOf, ConstantOf, ExportOf, FlowsOf, MemberOf, SettingsOf, StoresTo, WholeFile
from graphlin.core.pipeline.linking import link
from graphlin.packs import load_rules
from tests.extraction.cases import load_cases
from tests.support.linking import parsed_files


def watched(value, on_use, on_key=None):
    """A copy of a container that reports each use: of one key if it can tell, and otherwise of the whole."""

    def reporting(name):
        def method(self, *arguments):
            on_key(arguments[0]) if on_key and name in ("get", "__getitem__", "__contains__") else on_use()
            return getattr(type(value), name)(self, *arguments)

        return method

    names = ["__iter__", "__contains__", "__getitem__", "get", "items", "keys", "values", "index"]
    return type("Watched", (type(value),), {name: reporting(name) for name in names if hasattr(value, name)})(value)


def watch(file, used):
    """Has each use of the file's tables add to `used` the reads of which any one would cover it."""

    def uses(*reads):
        used.add((file.path, (*reads, WholeFile())))

    for each in file.definitions:
        key, everything = each.key, MemberOf(each.key, None)
        if each.members:
            each.members = watched(
                each.members,
                lambda all=everything: uses(all),
                lambda name, key=key, all=everything: uses(MemberOf(key, name), all),
            )
        each.calls = watched(each.calls, lambda key=key: uses(BodyOf(key)))
        for parameter in each.parameters:
            parameter.called_in = watched(parameter.called_in, lambda key=key: uses(FlowsOf(key)))
            parameter.passed_in = watched(parameter.passed_in, lambda key=key: uses(FlowsOf(key)))
    for table in ("definitions", "bindings", "calls"):
        setattr(file, table, watched(getattr(file, table), uses, on_key=lambda index: None))
    file.exports = watched(file.exports, uses, lambda name: uses(ExportOf(name), ConstantOf(name)))
    file.settings = watched(file.settings, uses, lambda name: uses(SettingsOf(name)))
    file.stores = watched(file.stores, uses, lambda name: uses(StoresTo(name)))


def is_recorded(result, subject, options):
    names = {export_key(read.name) for read in options if type(read) is ExportOf}
    reads = [(result.path, result.reads)]
    is_among = readers_affected(reads, {subject, *names}, lambda each, read: each in names or read in options)
    return subject == result.path or bool(is_among)


def unrecorded_reads(files):
    project, used, found = ProjectFacts("project"), set(), set()
    project.update(parsed_files(files))
    for file in project.values():
        watch(file, used)
    for path in project:
        used.clear()
        result = link(project, load_rules(), path)
        assert "failed" not in (result.gaps.unparsed or "")
        found |= {(path, subject, options[0]) for subject, options in used if not is_recorded(result, subject, options)}
    return found


@pytest.mark.parametrize("case", [case for case in load_cases() if len(case.files) > 1], ids=lambda case: case.name)
def test_every_look_into_another_file_is_recorded(case):
    assert not unrecorded_reads(case.files)


def test_a_look_that_bypasses_the_view_is_noticed(monkeypatch):
    monkeypatch.setattr(
        "graphlin.core.link.project.ProjectView.export", lambda self, file, name: file.exports.get(name)
    )
    files = {"lib.py": "def f(): ...\n", "app.py": "from lib import f\nf()\n"}
    assert unrecorded_reads(files) == {("app.py", "lib.py", ExportOf("f"))}
