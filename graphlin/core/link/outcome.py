"""Links one file: its edges, unless the native linker has given them, and then what the recognisers find."""

from typing import NamedTuple

from attrs import evolve

from graphlin.core.extract.facts import FileFacts
from graphlin.core.extract.origin import is_product
from graphlin.core.languages import RESOLVERS
from graphlin.core.languages.python.native import Report
from graphlin.core.link.edges import FileLinks, link_file
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import is_module
from graphlin.core.link.outline import outline_of
from graphlin.core.link.project import Files, ProjectView
from graphlin.core.link.reach import own_calls
from graphlin.core.link.readers import Reads, pack_reads
from graphlin.core.system.assembly import Findings, find
from graphlin.core.system.scene import Scene
from graphlin.model.coverage import FileGaps


class Outcome(NamedTuple):
    """It holds no facts, so it can cross from another process."""

    gaps: FileGaps | None
    links: FileLinks | None = None
    findings: Findings = ()
    reads: Reads = ()

    def with_findings(self, found: "Outcome") -> "Outcome":
        gaps = evolve(self.gaps, unparsed=found.gaps.unparsed) if self.gaps and found.gaps else self.gaps
        return Outcome(gaps, self.links, found.findings, self.reads + found.reads)


def reported(file: FileFacts, report: Report) -> Outcome:
    links = report.links(file)
    return Outcome(links.gaps, links, (), (report.reads_json,))


def link(files: Files, path: str, report: Report | None) -> Outcome:
    """Given a report, this is only what `reported` lacks."""
    file = files.facts.get(path)
    if file is None:
        return Outcome(None)
    if not is_module(file) or file.language not in RESOLVERS:
        return Outcome(FileGaps(file.skipped, file.unparsed, file.damaged_lines))
    project = ProjectView(files)
    evaluator = Evaluator(project, RESOLVERS)
    links: FileLinks | None = None
    findings: Findings = ()
    try:
        if report is None:
            callees = own_calls(evaluator, file)
            links = link_file(evaluator, file, callees)
            if is_product(path) and not links.is_declared_test:
                findings = find(Scene(evaluator, file, outline_of(file, callees, links), callees))
        elif (file.calls or file.bindings) and is_product(path):
            findings = find(Scene(evaluator, file, report.outline(), {}))
        return Outcome(links.gaps if links else None, links, findings, pack_reads(path, project.reads))
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        reason = "nested too deeply to link" if isinstance(error, RecursionError) else failure(error)
        gaps = evolve(links.gaps if links else FileGaps(), unparsed=reason)
        return Outcome(gaps, links, (), pack_reads(path, project.reads))
    finally:
        evaluator.release()


def failure(error: Exception) -> str:
    return f"the linker failed ({type(error).__name__})"
