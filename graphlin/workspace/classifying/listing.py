"""Lists the classifier's decisions for the viewer."""

from collections.abc import Collection, Mapping

from graphlin.core.answers.judgements import DecisionList, ListedDecision
from graphlin.core.classify.claims import is_current
from graphlin.model.artifact import Artifact
from graphlin.model.decision import Decision
from graphlin.model.wire import converter
from graphlin.workspace.classifying.results import ClassifierResults

MAX_LISTED = 50


def list_decisions(
    results: ClassifierResults, artifacts: Mapping[str, Artifact], about: Collection[str]
) -> DecisionList:
    """List the newest decisions. With ids in `about`, only those that involve one of these nodes or edges."""
    found = [
        each for decisions in results.decisions.values() for each in decisions if not about or _ids(each) & {*about}
    ]
    newest = sorted(found, key=lambda each: -each.at)[:MAX_LISTED]
    return DecisionList(len(found), [_listed(each, artifacts) for each in newest])


def _ids(decision: Decision) -> set[str | None]:
    return {decision.owner, *(element.id for ruling in decision.rulings for element in ruling.claims.elements)}


def _listed(decision: Decision, artifacts: Mapping[str, Artifact]) -> ListedDecision:
    stale = not is_current(decision, artifacts)
    return converter.structure(converter.unstructure(decision) | {"stale": stale}, ListedDecision)
