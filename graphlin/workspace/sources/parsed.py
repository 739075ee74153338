"""The parser as a source of claims: it links the facts that the store holds, with those of changed files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from msgspec import DecodeError

from graphlin.core.facts.file import FileFacts, decode_facts
from graphlin.core.graph.damage import has_same_damage
from graphlin.store.database import StoreDamaged
from graphlin.workspace.sources import ChangedFiles, ClaimSource, SourceUpdate
from graphlin.workspace.view import WorkspaceView

if TYPE_CHECKING:
    from graphlin.core.pipeline.linker import Linker


class ParsedSource(ClaimSource):
    """Keeps a linker in memory. Its first update links every file, and later ones only what an edit affects."""

    _linker: "Linker | None" = None

    def update(self, view: WorkspaceView, changed: ChangedFiles) -> SourceUpdate:
        # These take 130 ms to import, and a command that finds no file changed links nothing.
        from graphlin.core.pipeline.linker import Linker
        from graphlin.packs import load_rules
        from graphlin.workspace.pool import parallel_map

        rules, encoded = load_rules(changed.packs), changed.facts
        if self._linker is None:
            self._linker = Linker(self.project.name, rules, parallel_map)
            encoded = {path: facts for path, facts in sorted({**view.store.facts(), **encoded}.items()) if facts}
        with decoding_facts():
            linked = self._linker.update(encoded, rules)
        return SourceUpdate(linked.claims, linked.gaps)

    def warm(self) -> None:
        if self._linker:
            self._linker.warm()

    def reset(self) -> None:
        self._linker = None


def is_damaged_alike(old: bytes | None, new: bytes | None) -> bool:
    """Whether two versions of a file's facts have the same syntax errors."""
    return old is not None and new is not None and has_same_damage(stored_facts(old), stored_facts(new))


def stored_facts(encoded: bytes) -> FileFacts:
    with decoding_facts():
        return decode_facts(encoded)


@contextmanager
def decoding_facts() -> Iterator[None]:
    """Turn a failure to decode stored facts within the block into `StoreDamaged`, so that the store is rebuilt."""
    try:
        yield
    except (DecodeError, UnicodeDecodeError):
        raise StoreDamaged("a file's facts cannot be decoded") from None
