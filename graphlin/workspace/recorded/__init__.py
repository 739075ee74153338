"""Recorded facts in a workspace: where they are kept, and how they keep up with the files."""

from graphlin.store.kept import FACTS, DocumentStore

MOVES = f"{FACTS}/moves"
"""The collection of the moves of code that facts and pins name. Like the facts, it belongs to the repository."""

PROJECTED = ("facts in the graph", "state")
"""The key of the note on how far this worktree's graph has caught up with them."""

AWAITED = ("ids of an earlier release", "absent")
"""The key of the list of ids that were named before an upgrade, and whose code this worktree has not had since."""


def facts_version(kept: DocumentStore) -> str:
    """A text that changes whenever any worktree changes the facts or sees their code move. Empty if there are none."""
    facts = kept.digest(FACTS)
    return facts and facts + kept.digest(MOVES)
