"""Puts the classifier's answers on the map, unless the code that they are about has changed."""

import time

from attrs import evolve

from graphlin.core.classify.decisions import decide
from graphlin.core.classify.gathering import MAX_FILE_CANDIDATES
from graphlin.model.decision import Decision
from graphlin.workspace.classifying.planning import FilePlan
from graphlin.workspace.classifying.results import ClassifierResults
from graphlin.workspace.observation import declared_of, glance
from graphlin.workspace.sources.jev import ClassifiedSource
from graphlin.workspace.workspace import Workspace
from graphlin.worktree.files import FileReader


def record(workspace: Workspace, results: ClassifierResults, plan: FilePlan) -> bool:
    """Store Jev's answers about a file and draw their edges. Give False if it has changed or `send_source` is off."""

    def write(current: ClassifierResults) -> bool:
        if current is not results or not (plan.holds(workspace.state) and _is_on_disk(workspace, plan)):
            return False
        earlier = results.decisions.get(plan.path, ())
        decisions = _decisions(plan, earlier)
        fresh = {plan.keys[each]: verdict for each, verdict in plan.verdicts.items() if each in plan.tried}
        if decisions == earlier and fresh.keys() <= results.verdicts.keys():
            return True
        claims = results.enter(plan.path, decisions, fresh, workspace.state.artifacts)
        for path in {place.path for each in decisions for place in each.refused}:
            workspace.read(lambda view: view.store.texts).forget(path)
        return workspace.set_claims(claims, {path: known.generation for path, known in plan.based_on.items()})

    return bool(workspace.source(ClassifiedSource).with_results(workspace, write))


def _is_on_disk(workspace: Workspace, plan: FilePlan) -> bool:
    """Whether the files that were sent to Jev are still the same on disk, where an edit may be unnoticed as yet."""
    files, policy = FileReader(workspace.project.root), workspace.state.policy
    return all(
        (seen := glance(files, path, known, policy, declared_of(known))) and not seen.alters(known)
        for path, known in plan.based_on.items()
    )


def _decisions(plan: FilePlan, earlier: tuple[Decision, ...]) -> tuple[Decision, ...]:
    """Decide what to draw from Jev's answers about a file. A function with no answer yet keeps its old decisions."""
    versions = {path: known.version for path, known in plan.based_on.items()}
    withheld, decisions, open_owners = plan.withheld, [], set()
    for candidate, signals in plan.signals.items():
        verdict = plan.verdicts.get(candidate)
        if verdict is None and candidate not in withheld:
            open_owners.add(candidate.owner)
            continue
        new = decide(candidate, verdict, signals, versions, time.time(), plan.barred if candidate in withheld else None)
        decisions.append(next((old for old in earlier if evolve(new, signals=old.signals, at=old.at) == old), new))
    decisions += [old for old in earlier if old.owner in open_owners and old not in decisions][:MAX_FILE_CANDIDATES]
    return tuple(decisions)
