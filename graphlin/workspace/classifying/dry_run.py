"""Lists the requests that `graphlin classify` would make. Nothing is sent, so no consent is needed."""

from contextlib import closing

from graphlin.core.answers.judgements import DryRun, PlannedRequest
from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.questions import architecture_request, pairs_of, screening_request
from graphlin.jev.endpoint import configured_endpoint
from graphlin.model.errors import UserError
from graphlin.workspace.classifying.planning import Planner
from graphlin.workspace.classifying.results import ClassifierResults
from graphlin.workspace.view import WorkspaceView


def dry_run(view: WorkspaceView, folder: str) -> DryRun:
    """List the requests for a folder. Stage B is given at its largest, as if stage A had approved everything."""
    if not (view.policy.read_source and view.policy.display_evidence):
        raise UserError("A dry run shows source lines; turn read_source and display_evidence on with `graphlin policy`")
    endpoint, results = configured_endpoint(), ClassifierResults(view.project.state_dir)
    planner, requests = Planner(view.project.name, results, endpoint), []
    with closing(results.store):
        for path in planner.files_below(view, folder):
            plan = planner.plan(view, path)
            for batch in plan.batches if plan else ():
                first = screening_request(batch, Occasion.LISTED, endpoint.model)
                for stage, each in (("A", first), ("B", architecture_request(pairs_of(batch), endpoint.model))):
                    requests.append(PlannedRequest(path, stage, each.tokens, each.body.decode()))
    return DryRun(endpoint.url, requests)
