"""The revisions that can be replayed."""

from graphlin.workspace.params import Params
from graphlin.workspace.reading import Reading


def answer(reading: Reading, params: Params) -> dict[str, object]:
    journal = reading.store.journal
    return {"oldest": journal.oldest(), "revision": reading.revision, "revisions": journal.entries()}
