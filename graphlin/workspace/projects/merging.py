"""Adds one folder's facts, positions and switches to a repository's. Each step can be repeated after a crash."""

import json
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from typing import Any

from attrs import evolve

from graphlin.core.recorded.documents import from_stored, to_export, to_stored
from graphlin.core.recorded.local import rested_on
from graphlin.core.render.phrases import counted
from graphlin.model.recorded import Anchor, Fact, with_anchors
from graphlin.store.folder import replace_file
from graphlin.store.kept import FACTS, DocumentStore, is_shared
from graphlin.store.policy import load_policy, update_policy
from graphlin.workspace.recorded import MOVES

_NEVER = datetime.min.replace(tzinfo=UTC)


def merge(source: Path, repository_dir: Path) -> list[str]:
    """Copy what is shared from one folder to a repository's, and give what the user should be told.

    The tighter switch wins. Where the two differ on a fact, the later wins, and the other is saved to a file.
    """
    theirs = load_policy(source)
    update_policy(repository_dir, theirs.tightened_by)
    with closing(DocumentStore(source)) as old, closing(DocumentStore(repository_dir)) as new, new.transaction():
        batch = []
        displaced: list[Fact] = []
        for collection, key, incoming in _shared_documents(old):
            kept = new.get(collection, key) or incoming
            if kept == incoming or collection == MOVES:
                merged = kept
            elif collection == FACTS:
                earlier, later = sorted(map(from_stored, (incoming, kept)), key=lambda fact: fact.recorded_at or _NEVER)
                # The same words may rest on other lines on another branch.
                is_same = _statement(earlier) == _statement(later)
                merged = to_stored(rested_on(earlier, later) if is_same else later)
                displaced += [] if is_same else [earlier]
            else:
                merged = _merged_positions(incoming, kept)
            batch.append((collection, key, merged))
        notes = [_save_displaced(displaced, repository_dir)] if displaced else []
        new.write(batch)
    return notes


def drop_shared(state_dir: Path) -> None:
    """Delete from a worktree's own folder the documents that its repository now has."""
    with closing(DocumentStore(state_dir)) as kept:
        kept.write([(collection, key, None) for collection, key, _ in _shared_documents(kept)])


def _shared_documents(kept: DocumentStore) -> Iterator[tuple[str, str, Any]]:
    for collection in filter(is_shared, kept.counts()):
        yield from ((collection, key, document) for key, document in kept.all(collection).items())


def _statement(fact: Fact) -> Fact:
    """What a fact says, without who said it, when, and on which lines."""
    return with_anchors(evolve(fact, recorded_at=None, recorded_by=""), lambda anchor, _: Anchor(""))


def _merged_positions(incoming: Any, kept: Any) -> Any:
    """Join two arrangements of the same boxes. A pinned position beats one that the layout chose."""
    spots = [*incoming["home"].items(), *kept["home"].items()]
    home = dict(sorted(spots, key=lambda spot: bool(spot[1].get("pinned"))))
    return kept if home == kept["home"] else {"home": home}


def _save_displaced(facts: list[Fact], repository_dir: Path) -> str:
    content = json.dumps(to_export(facts), indent=2).encode()
    file = repository_dir / f"earlier-facts-{blake2b(content, digest_size=4).hexdigest()}.json"
    replace_file(file, content)
    return f"Two worktrees differed on {counted(len(facts), 'fact')}. The later stands; the earlier is in {file}"
