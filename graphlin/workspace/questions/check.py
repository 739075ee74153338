"""Where the graph breaks the rules of `graphlin.toml`."""

from attrs import asdict, frozen

from graphlin.core.config import CONFIG_FILE
from graphlin.core.govern.checks import parse_checks
from graphlin.core.govern.rules import parse_rules
from graphlin.core.govern.violations import judge
from graphlin.model.errors import UserError
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading
from graphlin.workspace.roadmap import roadmap_violations


@frozen
class _Check:
    base: str | None = None
    """A git ref. What it broke already fails nothing."""


def answer(reading: Reading, params: Params) -> dict[str, object]:
    base = parse_params(params, _Check).base
    rules = parse_rules(reading.config.rules)
    parse_checks(reading.config.checks)
    if not reading.policy.read_source:
        raise UserError("With read_source off there are no edges to check; run `graphlin policy read_source on`")
    if base is None:
        verdict = judge(reading.graph, rules, others=roadmap_violations(reading, rules.roadmap, None))
    else:
        from graphlin.workspace.baseline import compare_with

        comparison = compare_with(reading, base)
        roadmap = roadmap_violations(reading, rules.roadmap, comparison.commit)
        verdict = judge(comparison.after, rules, (comparison.before, comparison.changes), roadmap)
    notes = [*verdict.notes, *reading_notes(reading)]
    if not (rules.layers or rules.forbid):
        notes.append(f"There are no `layers` or [[forbid]] rules in {CONFIG_FILE}")
    return {"revision": reading.revision, "base": base, **asdict(verdict, recurse=False), "notes": notes}


def reading_notes(reading: Reading) -> list[str]:
    if not reading.policy.read_source:
        return ["With read_source off only the names of files are compared"]
    damaged = sorted(path for path, gaps in reading.gaps.items() if gaps.damaged_lines)
    more = f" and {len(damaged) - 3:,} more" if len(damaged) > 3 else ""
    return [f"Some lines of {', '.join(damaged[:3])}{more} do not parse, and were not looked at"] if damaged else []
