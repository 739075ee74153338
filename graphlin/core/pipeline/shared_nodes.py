"""Claims the nodes that many files have in common: the folders that hold modules, and third-party packages."""

from collections import Counter
from collections.abc import Mapping
from heapq import nsmallest

from msgspec import msgpack

from graphlin.core.graph.claim_index import PackedClaims, pack_claims
from graphlin.core.graph.merge import MAX_MERGED_NODE_EVIDENCE
from graphlin.core.link.nodes import folder_node, folders_of
from graphlin.model.graph import Claims, Node
from graphlin.model.ids import NodeId, SourceId

_decode_node = msgpack.Decoder(Node).decode


class SharedNodes:
    """Keeps one source for each folder and package, so that an edit never merges the claims of thousands of files."""

    def __init__(self) -> None:
        self._modules: set[str] = set()
        self._modules_within: Counter[str] = Counter()
        self._importers: dict[NodeId, dict[str, bytes]] = {}
        self._changed_folders: set[str] = set()
        self._changed_packages: set[NodeId] = set()

    def copy(self) -> "SharedNodes":
        other = SharedNodes()
        other._modules, other._modules_within = set(self._modules), Counter(self._modules_within)
        other._importers = {package: dict(importers) for package, importers in self._importers.items()}
        return other

    def replace(self, path: str, is_module: bool, old: Mapping[NodeId, bytes], new: Mapping[NodeId, bytes]) -> None:
        """Note whether a file is a module, and the encoded nodes of the packages that it imported and now imports."""
        if step := is_module - (path in self._modules):
            self._modules ^= {path}
            for folder in folders_of(path):
                self._modules_within[folder] += step
                self._changed_folders.add(folder)
        for package in old.keys() - new.keys():
            del self._importers[package][path]
        for package, node in new.items():
            self._importers.setdefault(package, {})[path] = node
        self._changed_packages.update(each for each in (*old, *new) if old.get(each) != new.get(each))

    def take_claims(self) -> dict[SourceId, PackedClaims]:
        """Give the claims that may have changed since the last call."""
        nodes = {
            f"folder:{each}": [folder_node(each)] * bool(self._modules_within[each]) for each in self._changed_folders
        }
        for package in self._changed_packages:
            importers = self._importers[package]
            nodes[package] = [_decode_node(importers[path]) for path in nsmallest(MAX_MERGED_NODE_EVIDENCE, importers)]
        self._changed_folders, self._changed_packages = set(), set()
        return {SourceId(source): pack_claims(Claims(tuple(nodes[source]))) for source in sorted(nodes)}
