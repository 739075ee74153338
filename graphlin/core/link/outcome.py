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


def reported(file: FileFacts, report: Report) -> Outcome:
    """What the native linker gave, for `joined`."""
    links = None if report.is_declined else report.links(file)
    return Outcome(links.gaps if links else None, links, (), (report.reads_json,))


def joined(native: Outcome, rest: Outcome) -> Outcome:
    """Even a declined file keeps the native reads, since they decide whether it is declined again."""
    gaps = native.gaps or rest.gaps
    if native.gaps and rest.gaps and rest.gaps.unparsed:
        gaps = evolve(native.gaps, unparsed=rest.gaps.unparsed)
    return Outcome(gaps, native.links or rest.links, rest.findings, native.reads + rest.reads)


def link(files: Files, path: str, report: Report | None) -> Outcome:
    """Given a report, it leaves out what that holds, if it can."""
    file = files.facts.get(path)
    if file is None:
        return Outcome(None)
    if not is_module(file) or file.language not in RESOLVERS:
        return Outcome(FileGaps(file.skipped, file.unparsed, file.damaged_lines))
    project = ProjectView(files)
    if report and not report.is_declined and (findings := _found_on_demand(project, file, report)) is not None:
        return Outcome(FileGaps(), None, findings, pack_reads(path, project.reads))
    evaluator = Evaluator(project, RESOLVERS)
    links: FileLinks | None = None
    try:
        callees = own_calls(evaluator, file)
        links = link_file(evaluator, file, callees)
        is_described = is_product(path) and not links.is_declared_test
        findings = find(Scene(evaluator, file, outline_of(file, callees, links), callees)) if is_described else ()
        return Outcome(links.gaps, links, findings, pack_reads(path, project.reads))
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        reason = "nested too deeply to link" if isinstance(error, RecursionError) else failure(error)
        gaps = evolve(links.gaps if links else FileGaps(), unparsed=reason)
        return Outcome(gaps, links, (), pack_reads(path, project.reads))
    finally:
        evaluator.release()


def _found_on_demand(project: ProjectView, file: FileFacts, report: Report) -> Findings | None:
    """None where the file has to be evaluated from the top: taken from its end, a long chain meets the limits."""
    if not (file.calls or file.bindings) or not is_product(file.path):
        return ()
    evaluator = Evaluator(project, RESOLVERS)
    try:
        findings = find(Scene(evaluator, file, report.outline(), {}))
        return None if evaluator.was_cut_short else findings
    except Exception:
        return None
    finally:
        evaluator.release()


def failure(error: Exception) -> str:
    return f"the linker failed ({type(error).__name__})"
