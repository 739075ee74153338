"""Files in memory to a graph, through the real extractor, linker, reconciler and reducer."""

from hashlib import sha256

from graphlin.core.facts.parsed import ParsedFile, parsed_file, text_of
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reconciler import Reconciler
from graphlin.core.pipeline.extraction import Interest, interest, parse, unread
from graphlin.core.pipeline.linker import SYSTEM_GAP, Linker
from graphlin.model.artifact import ReadOutcome
from graphlin.model.patch import Patch
from graphlin.packs import load_rules


def _parsed(path, content):
    if isinstance(content, ParsedFile):
        return content
    if content is None or interest(path) is Interest.NONE:
        return None
    if interest(path) is Interest.NAME:
        return parsed_file(unread(path, None), "unread")
    content = content.encode() if isinstance(content, str) else content
    if interest(path) is Interest.SCRIPT and not text_of(content).startswith(b"#!"):
        return None
    return parse(path, sha256(content).hexdigest(), content)


def parsed_files(files):
    return {path: _parsed(path, content) for path, content in files.items()}


def facts_of(path, content):
    return (parsed := _parsed(path, content)) and parsed.facts()


class Mapped:
    def __init__(self, files, name="project", packs=None):
        self.graph = Graph()
        self.gaps = {}
        self._reconciler = Reconciler(self.graph)
        self._linker = Linker(name, load_rules(packs))
        self.edit(files)

    def edit(self, files, packs=None):
        """Takes a file's content or `ParsedFile`, or None to delete it. Returns the paths that were linked again."""
        facts = parsed_files(files)
        linked = self._linker.update(facts, None if packs is None else load_rules(packs))
        outcomes = {
            path: each and (ReadOutcome.PARTIAL if each.is_damaged else ReadOutcome.PRESENT)
            for path, each in facts.items()
        }
        if operations := self._reconciler.update(linked.claims, outcomes):
            self.graph.apply(Patch(self.graph.revision, operations))
        self.gaps = {path: gaps for path, gaps in (self.gaps | linked.gaps).items() if gaps is not None}
        assert not any("failed" in (gaps.unparsed or "") for gaps in self.gaps.values()), self.gaps
        return set(linked.gaps) - {SYSTEM_GAP}

    @property
    def content(self):
        snapshot = self.graph.snapshot()
        return snapshot.nodes, snapshot.edges, self.gaps
