"""Writes the answers of `diff` and `check` as text, Markdown or SARIF. `limit` cuts each list; 0 leaves it whole."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from graphlin import __version__
from graphlin.core.answers.reviews import CheckReport, DiffReport
from graphlin.core.config import CONFIG_FILE
from graphlin.core.govern.review import Reach, ReviewEntry
from graphlin.core.govern.violations import Violation
from graphlin.core.render.phrases import columns, counted, listed, report
from graphlin.core.render.queries import cited, mentioned
from graphlin.model.graph import Evidence

_SIGNS = {"added": "+", "removed": "-", "modified": "~"}
_SIGN = re.compile(r"^[-+~] ")
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#@]|:(?![\d ])|(?<![^\W_])_|_(?![^\W_])")


def diff_text(review: DiffReport, limit: int) -> str:
    lines = [_headline(review)]
    for title, items in _blocks(review):
        lines += ("", title, *listed(items, limit, lambda item: [item]))
    return report(lines)


def diff_markdown(review: DiffReport, limit: int, prefix: str = "") -> str:
    """Write a review for a pull request. `prefix` leads from the top of the repository to the project."""
    lines = [f"## {_plain(_headline(review))}"]
    if prefix:
        lines += ("", f"This covers {_plain(prefix)}, and each path below starts there.")
    if review.picture:
        legend = "Green is added, red removed, amber modified."
        lines += ("", "```mermaid", *review.picture.split("\n"), "```", "", legend)
    for title, items in _blocks(review):
        shown = (line.strip() for line in listed(items, limit, lambda item: [item]))
        lines += ("", f"### {title}", "", *(f"- {_plain(_SIGN.sub('', line)).replace('  ', ' · ')}" for line in shown))
    return report(lines)


def check_text(verdict: CheckReport, limit: int) -> str:
    fresh = [item for item in verdict.violations if item.new]
    errors, warnings = ([item for item in fresh if item.severity == word] for word in ("error", "warning"))
    tally = [counted(len(errors), "error"), counted(len(warnings), "warning")]
    if old := len(verdict.violations) - len(fresh):
        tally.append(f"{old:,} already in {verdict.base}")
    if verdict.exempted:
        tally.append(f"{verdict.exempted:,} exempted")
    lines: list[str] = []
    for title, items in (("Errors", errors), ("Warnings", warnings)):
        lines += (title, *listed(items, limit, _finding), "") if items else ()
    lines += (f"Note: {note}" for note in verdict.notes)
    return report([*lines, f"{'Passed' if verdict.passed else 'Failed'}: {', '.join(tally)}"])


def _finding(item: Violation) -> list[str]:
    return [f"{cited(item.evidence, 1).partition(' and ')[0]}: {item.message}", f"    {item.reason} ({item.rule})"]


def _headline(review: DiffReport) -> str:
    base = f"{review.base} ({review.commit[:7] if review.commit else 'no commit yet'})"
    if review.violations or any(section.entries for section in review.sections):
        return f"Changes since {base}"
    return f"No change to the {'system' if review.view == 'system' else 'architecture'} since {base}"


def _blocks(review: DiffReport) -> Iterator[tuple[str, Sequence[str]]]:
    system, *others = ((section.title, list(map(_entry, section.entries))) for section in review.sections)
    broken = [
        columns(f"{item.severity}: {item.message}. {item.reason}", cited(item.evidence)) for item in review.violations
    ]
    blocks = (system, ("Rules broken", broken), *others, ("Affected", list(_affected(review.affected))))
    return ((title, items) for title, items in (*blocks, ("Notes", review.notes)) if items)


def _entry(entry: ReviewEntry) -> str:
    place = cited(entry.evidence)
    return columns(
        f"{_SIGNS[entry.change]} {entry.text}", f"was {place}" if place and entry.change == "removed" else place
    )


def _affected(reach: Reach) -> Iterator[str]:
    if reach.nodes:
        yield counted(reach.nodes, "other node") + (f", in {', '.join(reach.services)}" if reach.services else "")
    yield from map(mentioned, (*reach.routes, *reach.tests))


def _plain(text: str) -> str:
    """Escape text for Markdown, so that a name cannot become markup, a link or a mention."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", text)


def to_sarif(verdict: CheckReport, prefix: str = "") -> dict[str, object]:
    """Write SARIF 2.1.0, which code hosts show beside the lines at fault.

    They look for each path at the top of the repository, from where `prefix` leads to the project.
    """
    violations = [item for item in verdict.violations if item.new]
    rules = [{"id": rule} for rule in sorted({item.rule for item in violations})]
    notes = [{"level": "warning", "message": _sarif_message(note)} for note in verdict.notes]
    run = {
        "tool": {"driver": {"name": "Graphlin", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolConfigurationNotifications": notes}],
        "results": [_sarif_result(violation, prefix) for violation in violations],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_result(violation: Violation, prefix: str) -> dict[str, object]:
    # GitHub refuses a whole file in which one result has no location.
    locations = [_sarif_location(evidence, prefix) for evidence in violation.evidence or [Evidence(CONFIG_FILE)]]
    return {
        "ruleId": violation.rule,
        "level": violation.severity,
        "message": _sarif_message(f"{violation.message}. {violation.reason}"),
        "locations": locations[:1],
        "relatedLocations": [{"id": number, **location} for number, location in enumerate(locations[1:], 1)],
        "partialFingerprints": {"subject/v1": violation.subject},
    }


def _sarif_location(evidence: Evidence, prefix: str) -> dict[str, object]:
    region = {"startLine": evidence.start_line or 1, "endLine": evidence.end_line or evidence.start_line or 1}
    uri = quote(prefix + evidence.path, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _sarif_message(text: str) -> dict[str, object]:
    """Make a SARIF message. Brackets and braces are escaped, since they would make links and placeholders."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}
