"""Listing, recording, confirming and forgetting facts. The handlers import their code late, since it takes 250 ms."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from attrs import frozen

from graphlin.core.recorded.listing import ListedFact, RecordedBatch, list_facts
from graphlin.model.graph import Evidence
from graphlin.model.recorded import Name
from graphlin.model.wire import RawJson, to_json
from graphlin.workspace.excerpts import Excerpt
from graphlin.workspace.usecases import Action, NoParams, Question, View

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace


@frozen
class FactsParams:
    export: bool = False
    """Whether to give the facts as a file for `graphlin import`, instead of as a list."""


@frozen
class RecordParams:
    facts: dict[str, Any]
    """The document that holds the facts, in the format that `origin` implies."""
    origin: Literal["agent", "import", "cartographer"] = "agent"
    recorded_by: Name = ""


@frozen
class ForgetParams:
    ids: tuple[str, ...]


@frozen
class ConfirmParams:
    ids: tuple[str, ...]
    dry_run: bool = False


@frozen
class Confirmation:
    """What confirming a fact changes. For one that is not stale, that is nothing."""

    id: str
    evidence: Sequence[Evidence]
    """Today's lines, in the place of those that have changed."""
    excerpts: Sequence[Excerpt]
    absent_members: Sequence[str]
    """The members that a group does without."""


def _facts(view: View, params: object) -> list[ListedFact]:
    from graphlin.workspace.recorded.storage import local_facts

    return list_facts(local_facts(view).shown.values(), view.graph)


def _facts_json(view: View, params: FactsParams) -> RawJson:
    from graphlin.workspace.recorded.recording import export

    return RawJson(to_json(export(view) if params.export else _facts(view, params)))


def _record(workspace: "Workspace", params: RecordParams) -> RecordedBatch:
    from graphlin.workspace.recorded.recording import record

    return record(workspace, params.facts, params.origin, params.recorded_by)


def _forget(workspace: "Workspace", params: ForgetParams) -> list[ListedFact]:
    from graphlin.workspace.recorded.recording import forget

    return forget(workspace, params.ids)


def _confirm(workspace: "Workspace", params: ConfirmParams) -> list[Confirmation]:
    from graphlin.workspace.recorded.recording import confirm

    return confirm(workspace, params.ids, dry_run=params.dry_run)


# One route gives the list or the export. `FACTS` is that route for a caller who wants the list.
FACTS_JSON = Question("facts", FactsParams, RawJson, _facts_json)
FACTS = Question("facts", NoParams, list[ListedFact], _facts)
RECORD = Action("record", RecordParams, RecordedBatch, _record)
FORGET = Action("forget", ForgetParams, list[ListedFact], _forget)
CONFIRM = Action("confirm", ConfirmParams, list[Confirmation], _confirm)
