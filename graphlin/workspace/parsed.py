"""The parser as a source of claims: it links the facts that the store holds, with those of changed files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from msgspec import DecodeError

from graphlin.core.facts.file import FileFacts, decode_facts
from graphlin.core.graph.damage import has_same_damage
from graphlin.core.pipeline.linker import Linker, LinkResult
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.packs import load_rules
from graphlin.store.database import StoreDamaged
from graphlin.store.store import Store
from graphlin.workspace.pool import parallel_map


class ParsedSource:
    """Keeps a linker in memory. Its first update links every file, and later ones only what an edit affects."""

    def __init__(self, project_name: str, store: Store) -> None:
        self._project_name = project_name
        self._store = store
        self._linker: Linker | None = None

    def update(self, changed: Mapping[str, bytes | None], packs: Mapping[str, str]) -> LinkResult:
        """Link with these files' encoded facts, or None for one that is gone, and the project's own packs."""
        rules = load_rules(packs)
        if self._linker is None:
            self._linker = Linker(self._project_name, rules, parallel_map)
            changed = {path: facts for path, facts in sorted({**self._store.facts(), **changed}.items()) if facts}
        return link_stored(self._linker, changed, rules)

    def warm(self) -> None:
        """Do now what the next update would have to."""
        if self._linker:
            self._linker.warm()


def is_damaged_alike(old: bytes | None, new: bytes | None) -> bool:
    return old is not None and new is not None and has_same_damage(stored_facts(old), stored_facts(new))


def link_stored(linker: Linker, encoded: Mapping[str, bytes | None], rules: RuleSet | None = None) -> LinkResult:
    with _as_damage():
        return linker.update(encoded, rules)


def stored_facts(encoded: bytes) -> FileFacts:
    with _as_damage():
        return decode_facts(encoded)


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (DecodeError, UnicodeDecodeError):
        raise StoreDamaged("a file's facts cannot be decoded") from None
