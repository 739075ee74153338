"""The `eval` command, which measures the classifier's accuracy on small built-in examples with known answers."""

from argparse import Namespace
from collections.abc import Iterator

import trio

from graphlin.cli.commands import command, flag
from graphlin.cli.output import emit, emit_json
from graphlin.core.classify.scoring import Score, Trial
from graphlin.daemon.switches import current_policy
from graphlin.jev.endpoint import configured_endpoint
from graphlin.jev.evaluation import evaluate
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project


@command(flag("--json", "print JSON, with each case's outcome"))
def measure(project: Project, args: Namespace) -> int:
    """Try the configured classifier on labelled cases, with and without intent routing

    Sends Graphlin's own small cases and nothing of this project. Like all that reaches the classifier, it needs
    `graphlin policy send_source on`. Exit status 1 means that some requests failed.
    """
    if not current_policy(project).may_send:
        raise UserError("Nothing is sent without consent; run `graphlin policy send_source on`")
    endpoint = configured_endpoint()
    broad, routed = trio.run(evaluate, endpoint)
    if args.json:
        emit_json({"url": endpoint.url, "model": endpoint.model, "broad": broad, "routed": routed})
    else:
        emit(f"{len(broad.cases)} model-labelled cases, {endpoint.model} at {endpoint.url}")
        left, right = {"": "broad", **_rows(broad)}, {"": "routed", **_rows(routed)}
        emit("".join(f"\n{name:<28}{left[name]:>12}{right[name]:>12}" for name in left))
        for mode, score in (("broad", broad), ("routed", routed)):
            if faults := "".join(f"\n{mode}, {case.name}: {fault}" for case in score.cases for fault in _faults(case)):
                emit(faults)
    return int(bool(broad.failed or routed.failed))


def _rows(score: Score) -> dict[str, str]:
    return {
        "Exact-pair coverage": f"{score.covered}/{score.expected}",
        "  lost to omitted questions": f"{score.lost_to_routing}",
        "Edges that should not be": f"{score.unexpected}",
        "Secrets let into stage B": f"{score.leaked}",
        "Wrong routes": f"{score.wrong_routes}",
        "Fallbacks to broad": f"{score.fallbacks}",
        "Questions omitted": f"{score.questions_omitted}",
        "Bytes sent": f"{score.bytes_sent:,}",
        "Cold latency": "-" if score.cold_ms is None else f"{score.cold_ms:,} ms",
        "Warm latency, median": "-" if score.warm_ms is None else f"{score.warm_ms:,} ms",
        "Failed cases": f"{score.failed}",
    }


def _faults(case: Trial) -> Iterator[str]:
    yield from [case.failure] if case.failure else (f"missed {edge}" for edge in case.missed)
    yield from (f"drew {edge}" for edge in case.unexpected)
