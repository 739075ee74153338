"""The graph at a git commit beside the worktree's. Only files that differ are parsed."""

import os
from collections.abc import Mapping

from attrs import evolve, frozen

from graphlin.core.extract.files import MAX_FILE_BYTES, Interest, interest
from graphlin.core.graph.diff import Diff, diff
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.ledger import Ledger
from graphlin.core.graph.wording import Wording
from graphlin.core.link.linker import Linker
from graphlin.model.artifact import ReadOutcome
from graphlin.model.patch import Patch
from graphlin.workspace.forks import spread
from graphlin.workspace.memory import collector_paused
from graphlin.workspace.reading import Reading
from graphlin.workspace.sighting import glance, redacted_text, study
from graphlin.workspace.writer import is_damaged_alike, unpack_facts
from graphlin.worktree.listing import Listing
from graphlin.worktree.revision import FilesAt


@frozen
class Comparison:
    """Both graphs hold only what the files give: a commit has no recorded facts to compare."""

    commit: str | None
    before: Graph
    after: Graph
    changes: Diff


def compare_with(reading: Reading, ref: str) -> Comparison:
    files = FilesAt(reading.project.root, ref)
    with collector_paused():
        now = reading.store.facts()
        then = _facts_at(reading, files, now)
        graph = Graph()
        linker, ledger = Linker(reading.project.name, spread), Ledger(graph)

        def advance(facts: Mapping[str, bytes | None], outcomes: Mapping[str, ReadOutcome | None]) -> None:
            linked = linker.update({path: unpack_facts(packed) if packed else None for path, packed in facts.items()})
            old_damage = [path for path in outcomes if is_damaged_alike(then.get(path), facts[path])]
            graph.apply(Patch(graph.revision, ledger.update(linked.claims, outcomes, old_damage)))

        advance(then, {})
        before = Graph.load(graph.snapshot_json())
        # Going on from the commit, as the live map would, keeps a syntax error from looking like a deletion.
        changed = {path: now.get(path) for path in sorted(then.keys() | now.keys()) if then.get(path) != now.get(path)}
        advance(changed, {path: reading.artifacts[path].outcome if facts else None for path, facts in changed.items()})
        wording = Wording(before, lambda path: redacted_text(files.read(path, MAX_FILE_BYTES)), graph, reading.text)
        return Comparison(files.commit, before, graph, diff(before.snapshot(), graph.snapshot(), wording.differs))


def _facts_at(reading: Reading, files: FilesAt, stored: Mapping[str, bytes]) -> dict[str, bytes]:
    listing = Listing(reading.project)

    def was_deleted(path: str) -> bool:
        return not listing.is_excluded(path) and not os.path.lexists(reading.project.root / path)

    known, policy = reading.artifacts, evolve(reading.policy, persist_evidence=False)
    paths = sorted(
        path for path in files.paths if path in known or (interest(path) is not Interest.NONE and was_deleted(path))
    )
    if policy.read_source:
        files.preload((path for path in paths if interest(path) is Interest.CONTENT), MAX_FILE_BYTES)
    sightings = (glance(files, path, known.get(path), policy) or study(files, path, None, policy) for path in paths)
    return {seen.path: seen.facts or stored[seen.path] for seen in sightings}
