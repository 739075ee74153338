"""Resolves one file's imports and calls into edges, then looks in it for routes, queries, requests and the like."""

from collections.abc import Mapping
from typing import NamedTuple

from attrs import evolve

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.origin import is_product
from graphlin.core.languages import RESOLVERS
from graphlin.core.link.dependents import NO_READS, pack_reads
from graphlin.core.link.edges import FileLinks, link_file
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import is_module
from graphlin.core.link.project import ProjectFacts, ProjectView
from graphlin.core.link.reach import own_calls
from graphlin.core.link.values import Values
from graphlin.core.system.assembly import Findings, find
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import OwnLibrary, RuleSet, library_of
from graphlin.model.coverage import FileGaps


class LinkOutcome(NamedTuple):
    """The result of linking one file: its edges, its findings, what stayed unresolved and what it read of others."""

    gaps: FileGaps | None
    links: FileLinks | None = None
    findings: Findings = ()
    reads: bytes = NO_READS


def link(files: ProjectFacts, rules: RuleSet, path: str) -> LinkOutcome:
    """Resolve one file's imports and calls, and run the recognisers on it."""
    file = files.get(path)
    if file is None:
        return LinkOutcome(None)
    if not is_module(file) or file.language not in RESOLVERS:
        return LinkOutcome(FileGaps(file.skipped, file.unparsed, file.damaged_lines))
    project = ProjectView(files, path)
    evaluator = Evaluator(project, RESOLVERS)
    links: FileLinks | None = None
    try:
        callees = own_calls(evaluator, file)
        links = link_file(evaluator, file, callees)
        is_described = is_product(path) and not links.is_declared_test
        findings = _recognise(evaluator, file, callees, links, rules) if is_described else ()
        return LinkOutcome(links.gaps, links, findings, pack_reads(path, project.reads))
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        reason = "nested too deeply to link" if isinstance(error, RecursionError) else failure(error)
        gaps = evolve(links.gaps if links else FileGaps(), unparsed=reason)
        return LinkOutcome(gaps, links, (), pack_reads(path, project.reads))
    finally:
        evaluator.release()


def _recognise(
    evaluator: Evaluator, file: FileFacts, callees: Mapping[int, Values], links: FileLinks, rules: RuleSet
) -> Findings:
    packages = frozenset(package.name for package in links.claims.nodes)
    own_rules = rules.for_language(file.language)
    used = {path for path, _ in evaluator.project.reads} if own_rules.all(OwnLibrary) else set()
    home = library_of(own_rules, file.path)
    libraries = {path: name for path in used if (name := library_of(own_rules, path)) and name != home}
    if not libraries:
        return find(FileContext(evaluator, file, callees, packages, rules))
    # The code graph follows calls into the project's own library, but rules have to see them as a third party's.
    outside = Evaluator(evaluator.project, RESOLVERS, libraries)
    try:
        return find(FileContext(outside, file, own_calls(outside, file), packages.union(libraries.values()), rules))
    finally:
        outside.release()


def failure(error: Exception) -> str:
    return f"the linker failed ({type(error).__name__})"
