"""Listing, recording and forgetting facts. The handlers import their code late, since it takes 250 ms."""

from typing import TYPE_CHECKING, Any, Literal

from attrs import frozen

from graphlin.core.recorded.listing import ListedFact, RecordedBatch, list_facts
from graphlin.model.recorded import Name
from graphlin.model.wire import RawJson, to_json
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


def _facts(view: View, params: object) -> list[ListedFact]:
    from graphlin.workspace.recorded.storage import stored_facts

    return list_facts(stored_facts(view).values(), view.graph) if view.policy.read_source else []


def _facts_json(view: View, params: FactsParams) -> RawJson:
    from graphlin.workspace.recorded.recording import export

    return RawJson(to_json(export(view) if params.export else _facts(view, params)))


def _record(workspace: "Workspace", params: RecordParams) -> RecordedBatch:
    from graphlin.workspace.recorded.recording import record

    return record(workspace, params.facts, params.origin, params.recorded_by)


def _forget(workspace: "Workspace", params: ForgetParams) -> list[ListedFact]:
    from graphlin.workspace.recorded.recording import forget

    return forget(workspace, params.ids)


# One route gives the list or the export. `FACTS` is that route for a caller who wants the list.
FACTS_JSON = Question("facts", FactsParams, RawJson, _facts_json)
FACTS = Question("facts", NoParams, list[ListedFact], _facts)
RECORD = Action("record", RecordParams, RecordedBatch, _record)
FORGET = Action("forget", ForgetParams, list[ListedFact], _forget)
