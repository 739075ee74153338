"""The decisions as the viewer shows them."""

from collections.abc import Collection, Mapping

from attrs import asdict

from graphlin.core.classify.standing import is_current
from graphlin.model.artifact import Artifact
from graphlin.model.decision import Decision
from graphlin.workspace.classifying.book import Book

MAX_LISTED = 50


def list_decisions(book: Book, artifacts: Mapping[str, Artifact], about: Collection[str]) -> dict[str, object]:
    """Newest first. With ids in `about`, only those that one of these nodes or edges has a part in."""
    found = [each for decisions in book.decisions.values() for each in decisions if not about or _ids(each) & {*about}]
    newest = sorted(found, key=lambda each: -each.at)[:MAX_LISTED]
    return {"count": len(found), "decisions": [_shown(each, artifacts) for each in newest]}


def _ids(decision: Decision) -> set[str | None]:
    return {decision.owner, *(element.id for ruling in decision.rulings for element in ruling.claims.elements)}


def _shown(decision: Decision, artifacts: Mapping[str, Artifact]) -> dict[str, object]:
    shown = asdict(decision, filter=lambda field, _: field.name not in ("versions", "refused", "claims"))
    return shown | {"stale": not is_current(decision, artifacts)}
