"""Links one file: its edges, and then what the recognisers find in it."""

from typing import NamedTuple

from attrs import evolve

from graphlin.core.facts.origin import is_product
from graphlin.core.languages import RESOLVERS
from graphlin.core.link.dependents import NO_READS, pack_reads
from graphlin.core.link.edges import FileLinks, link_file
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import is_module
from graphlin.core.link.outline import outline_of
from graphlin.core.link.project import ProjectFacts, ProjectView
from graphlin.core.link.reach import own_calls
from graphlin.core.system.assembly import Findings, find
from graphlin.core.system.file_context import FileContext
from graphlin.model.coverage import FileGaps


class Outcome(NamedTuple):
    """It holds no facts, so it can cross from another process."""

    gaps: FileGaps | None
    links: FileLinks | None = None
    findings: Findings = ()
    reads: bytes = NO_READS


def link(files: ProjectFacts, path: str) -> Outcome:
    """Resolve one file's imports and calls, and run the recognisers on it."""
    file = files.facts.get(path)
    if file is None:
        return Outcome(None)
    if not is_module(file) or file.language not in RESOLVERS:
        return Outcome(FileGaps(file.skipped, file.unparsed, file.damaged_lines))
    project = ProjectView(files)
    evaluator = Evaluator(project, RESOLVERS)
    links: FileLinks | None = None
    try:
        callees = own_calls(evaluator, file)
        links = link_file(evaluator, file, callees)
        is_described = is_product(path) and not links.is_declared_test
        findings = find(FileContext(evaluator, file, outline_of(file, callees, links), callees)) if is_described else ()
        return Outcome(links.gaps, links, findings, pack_reads(path, project.reads))
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        reason = "nested too deeply to link" if isinstance(error, RecursionError) else failure(error)
        gaps = evolve(links.gaps if links else FileGaps(), unparsed=reason)
        return Outcome(gaps, links, (), pack_reads(path, project.reads))
    finally:
        evaluator.release()


def failure(error: Exception) -> str:
    return f"the linker failed ({type(error).__name__})"
