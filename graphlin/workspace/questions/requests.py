"""The requests that `graphlin classify` would make. Nothing is sent, so no consent is needed."""

from contextlib import closing

from attrs import frozen

from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.rubric import architecture_request, intake_request, pairs_of
from graphlin.jev.endpoint import configured_endpoint
from graphlin.model.errors import UserError
from graphlin.workspace.classifying.book import Book
from graphlin.workspace.classifying.planning import Planner
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading


@frozen
class _Request:
    path: str = ""


def answer(reading: Reading, params: Params) -> dict[str, object]:
    """Stage B is given as it would be if stage A approved everything. In truth it holds that or less."""
    if not (reading.policy.read_source and reading.policy.display_evidence):
        raise UserError("A dry run shows source lines; turn read_source and display_evidence on with `graphlin policy`")
    endpoint, book = configured_endpoint(), Book(reading.project.state_dir)
    planner, requests = Planner(reading.project.name, book, endpoint), []
    with closing(book.store):
        for path in planner.files_below(reading, parse_params(params, _Request).path):
            plan = planner.plan(reading, path)
            for batch in plan.batches if plan else ():
                first = intake_request(batch, Occasion.LISTED, endpoint.model)
                for stage, each in (("A", first), ("B", architecture_request(pairs_of(batch), endpoint.model))):
                    requests.append({"path": path, "stage": stage, "tokens": each.tokens, "body": each.body.decode()})
    return {"url": endpoint.url, "requests": requests}
