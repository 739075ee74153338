"""Writes the answer of `check` as SARIF 2.1.0, which code hosts show beside the lines at fault."""

import re
from urllib.parse import quote

from graphlin import __version__
from graphlin.core.answers.reviews import CheckReport
from graphlin.core.govern.violations import Violation
from graphlin.model.graph import Evidence


def to_sarif(verdict: CheckReport) -> dict[str, object]:
    violations = [item for item in verdict.violations if item.new]
    rules = [{"id": rule} for rule in sorted({item.rule for item in violations})]
    notes = [{"level": "warning", "message": _message(note)} for note in verdict.notes]
    run = {
        "tool": {"driver": {"name": "Graphlin", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolConfigurationNotifications": notes}],
        "results": list(map(_result, violations)),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(violation: Violation) -> dict[str, object]:
    locations = list(map(_location, violation.evidence))
    return {
        "ruleId": violation.rule,
        "level": violation.severity,
        "message": _message(f"{violation.message}. {violation.reason}"),
        "locations": locations[:1],
        "relatedLocations": [{"id": number, **location} for number, location in enumerate(locations[1:], 1)],
        "partialFingerprints": {"subject/v1": violation.subject},
    }


def _location(evidence: Evidence) -> dict[str, object]:
    region = {"startLine": evidence.start_line or 1, "endLine": evidence.end_line or 1}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(evidence.path)}, "region": region}}


def _message(text: str) -> dict[str, object]:
    """Make a SARIF message. Brackets and braces are escaped, since they would make links and placeholders."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}
