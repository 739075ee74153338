"""Works out what to ask the classifier about a file, and what its cache answers already."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from threading import Lock

from attrs import evolve, frozen

from graphlin.core.answers.judgements import DryRun, PlannedRequest
from graphlin.core.classify.candidates import Candidate, Occasion, batches, signals
from graphlin.core.classify.decisions import is_current, withheld
from graphlin.core.classify.gathering import Outdated, gather, is_eligible
from graphlin.core.classify.questions import architecture_request, cache_key, pairs_of, screening_request
from graphlin.core.link.project import ProjectFacts
from graphlin.core.system.value_rules import ValueRule
from graphlin.jev.endpoint import JevEndpoint, configured_endpoint, wording
from graphlin.model.artifact import Artifact
from graphlin.model.decision import JevVerdict, PrioritySignals
from graphlin.model.errors import UserError
from graphlin.model.graph import Evidence
from graphlin.packs import load_rules
from graphlin.workspace.classifying.results import ClassifierResults
from graphlin.workspace.state import WorkspaceState
from graphlin.workspace.view import WorkspaceView


@frozen
class FilePlan:
    """The classifier's work on one file: the snippets to ask about (candidates), and Jev's answers so far."""

    path: str
    based_on: Mapping[str, Artifact]
    """The file, and those that give it context, as they were when the plan was made."""
    keys: Mapping[Candidate, str]
    signals: Mapping[Candidate, PrioritySignals]
    verdicts: Mapping[Candidate, JevVerdict]
    barred: tuple[Evidence, ...]
    """The lines in which stage A suspected a secret before. They are not sent again."""
    left_out: int
    tried: frozenset[Candidate] = frozenset()

    @property
    def withheld(self) -> set[Candidate]:
        return withheld(self.keys, self.verdicts, self.barred)

    @property
    def batches(self) -> list[tuple[Candidate, ...]]:
        """The file's snippets that Jev has yet to be asked about, grouped into requests, most promising first."""
        done = self.withheld | self.tried | self.verdicts.keys()
        pending = [candidate for candidate in self.keys if candidate not in done]
        return list(batches(sorted(pending, key=lambda candidate: -self.signals[candidate].priority)))

    def after(self, batch: Sequence[Candidate], verdicts: Mapping[Candidate, JevVerdict]) -> "FilePlan":
        return evolve(self, verdicts={**self.verdicts, **verdicts}, tried=self.tried.union(batch))

    def holds(self, state: WorkspaceState) -> bool:
        known = ((state.artifacts.get(path), was) for path, was in self.based_on.items())
        return all(now and (now.generation, now.version) == (was.generation, was.version) for now, was in known)


class Planner:
    """Works out what to ask Jev about each file. It has its own copy of the facts, so it never holds up an edit."""

    def __init__(self, project_name: str, results: ClassifierResults, endpoint: JevEndpoint) -> None:
        self._results = results
        self._endpoint = endpoint
        self._files = ProjectFacts(project_name)
        self._synced: Mapping[str, Artifact] = {}
        self._lock = Lock()

    def files_below(self, view: WorkspaceView, folder: str) -> list[str]:
        """List the files that may be sent. `folder` may be a file, or empty for the whole project."""
        below = [path for path in sorted(view.artifacts) if not folder or f"{path}/".startswith(f"{folder}/")]
        if folder and not below:
            raise UserError(f"No file of the map is at {folder}; give a file or folder of the project")
        with self._lock:
            self._sync(view)
            return [path for path in below if is_eligible(self._files.headings.get(path))]

    def plan(self, view: WorkspaceView, path: str) -> FilePlan | None:
        """Work out what to ask Jev about a file. Give None if the file is gone or has changed since it was linked."""
        artifacts = view.artifacts
        try:
            with self._lock:
                self._sync(view)
                gathered = gather(
                    self._files, path, view.graph, view.text, view.shown, load_rules().table(ValueRule).match
                )
        except Outdated:
            return None
        if path not in artifacts:
            return None
        candidates, results = gathered.candidates, self._results
        paths = {path, *(span.place.path for candidate in candidates for span in candidate.spans)}
        keys = {candidate: cache_key(candidate, (view.policy, self._endpoint)) for candidate in candidates}
        seen = {decision.owner for decision in results.decisions.get(path, ())}
        refusals = (each for decisions in results.decisions.values() for each in decisions if each.refused)
        return FilePlan(
            path,
            {each: artifacts[each] for each in paths},
            keys,
            {candidate: signals(candidate, is_new=candidate.owner not in seen) for candidate in candidates},
            {candidate: verdict for candidate, key in keys.items() if (verdict := results.verdicts.get(key))},
            tuple(place for each in refusals if is_current(each, artifacts) for place in each.refused),
            gathered.left_out,
        )

    def _sync(self, view: WorkspaceView) -> None:
        before, now = self._synced, view.artifacts
        if now is not before:
            changed = [path for path in now if path not in before or now[path].version != before[path].version]
            files, outdated = view.parsed(changed)
            self._files.update(dict.fromkeys(before.keys() - now.keys()) | files | dict.fromkeys(outdated))
            self._files.trim()
            now = {path: artifact for path, artifact in now.items() if path not in outdated} if outdated else now
        self._synced = now


def dry_run(view: WorkspaceView, folder: str) -> DryRun:
    """List the requests that classifying a folder would send, at most: as if screening let every snippet through."""
    if not (view.policy.read_source and view.policy.display_evidence):
        raise UserError("A dry run shows source lines; turn read_source and display_evidence on with `graphlin policy`")
    endpoint, results = configured_endpoint(), ClassifierResults(view.project.state_dir)
    planner, requests = Planner(view.project.name, results, endpoint), []
    with closing(results.store):
        for path in planner.files_below(view, folder):
            plan = planner.plan(view, path)
            for batch in plan.batches if plan else ():
                first = screening_request(wording(), batch, Occasion.LISTED, endpoint.model)
                second = architecture_request(wording(), pairs_of(batch), endpoint.model)
                for stage, each in (("A", first), ("B", second)):
                    requests.append(PlannedRequest(path, stage, each.tokens, each.body.decode()))
    return DryRun(endpoint.url, requests)
