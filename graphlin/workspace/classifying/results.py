"""Holds what the classifier has said of a project, and lists it for the viewer."""

from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path

from graphlin.core.answers.judgements import DecisionList, ListedDecision
from graphlin.core.classify.decisions import claims_of, is_current
from graphlin.model.artifact import Artifact
from graphlin.model.decision import Decision, JevVerdict
from graphlin.model.graph import Claims, Evidence
from graphlin.model.ids import SourceId
from graphlin.model.wire import converter
from graphlin.store.classified import ClassifiedStore

MAX_VERDICTS = 20_000
MAX_LISTED = 50


class ClassifierResults:
    """Jev's cached answers, and what was decided from them for each file. Any thread may read them."""

    def __init__(self, state_dir: Path) -> None:
        self.store = ClassifiedStore(state_dir)
        self.verdicts: Mapping[str, JevVerdict]
        self.decisions: Mapping[str, tuple[Decision, ...]]
        self.verdicts, self.decisions = self.store.load()
        self._gone: set[str] = set()

    def resting_on(self, changed: Collection[str] | None) -> list[str]:
        """List the classified files whose results used code from a `changed` file; with None, all classified files."""
        paths = None if changed is None else set(changed)
        return [
            path
            for path, decisions in self.decisions.items()
            if paths is None or any(not paths.isdisjoint(each.versions) for each in decisions)
        ]

    def shadowed_by(self, new_files: Collection[str]) -> list[str]:
        """List the files in which Jev took an import for a library, when a new file of the project has that name."""
        names = {name.partition(".")[0] for path in new_files for name in path.split("/")}
        return [
            path
            for path, decisions in self.decisions.items()
            if any(ruling.library in names for each in decisions for ruling in each.rulings)
        ]

    def refused(self, path: str) -> list[Evidence]:
        """List the lines of a file that Jev suspects of holding a secret."""
        places = (place for decisions in self.decisions.values() for each in decisions for place in each.refused)
        return [place for place in places if place.path == path]

    def claims_after(
        self, artifacts: Mapping[str, Artifact], changed: Collection[str] | None
    ) -> dict[SourceId, Claims]:
        """Give the classifier's claims that changed files affect: stale after an edit, and empty for a deleted file."""
        affected = self.resting_on(changed)
        if gone := {path for path in affected if path not in artifacts}:
            self.decisions = {path: decisions for path, decisions in self.decisions.items() if path not in gone}
            self._gone |= gone
        return {_source(path): claims_of(self.decisions.get(path, ()), artifacts) for path in affected}

    def retractions(self) -> dict[SourceId, Claims]:
        return {_source(path): Claims() for path in self.decisions}

    def enter(
        self,
        path: str,
        decisions: tuple[Decision, ...],
        verdicts: Mapping[str, JevVerdict],
        artifacts: Mapping[str, Artifact],
    ) -> dict[SourceId, Claims]:
        """Store a file's decisions, cache Jev's new answers, and give the claims to draw for the file."""
        known = {**self.verdicts, **verdicts}
        evicted = dict.fromkeys(islice(known, max(0, len(known) - MAX_VERDICTS)))
        self.store.write({**verdicts, **evicted}, {**dict.fromkeys(self._gone, ()), path: decisions})
        self._gone = set()
        self.verdicts = {key: verdict for key, verdict in known.items() if key not in evicted} if evicted else known
        self.decisions = {key: each for key, each in {**self.decisions, path: decisions}.items() if each}
        return {_source(path): claims_of(decisions, artifacts)}


def _source(path: str) -> SourceId:
    return SourceId(f"classified:{path}")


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
