"""Finds the lines that hold a node's name and that no edge explains, in case one is a use that the map missed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property

from attrs import frozen

from graphlin.core.facts.file import TEST_KINDS
from graphlin.core.facts.origin import kind_by_name
from graphlin.core.graph.index import RevisionIndex
from graphlin.core.languages import BY_SUFFIX, suffix_of
from graphlin.core.queries.results import IN_PROSE
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import DEFINITION_KINDS, Evidence, Kind, Node, is_anonymous, short_name
from graphlin.model.ids import node_id

_COMMENT = re.compile(r"\s*(?://|/\*|\*|#(?![\[!])|<!--|--\s|\{#)")
_TEMPLATES = (".html", ".vue", ".svelte", ".razor", ".cshtml", ".xaml", ".jinja", ".j2", ".tmpl")
_PROSE = (".md", ".rst", ".adoc")
_WORD_START = re.compile(r"(?<=[A-Za-z0-9]_)(?=[A-Za-z])|(?<=[a-z])(?=[A-Z])")
_AS_DATA = r"""['"`]{0}['"`]|(?i:from|into|update|join|table)\s+(?:\w+\.)?{0}\b"""
"""A table or a topic is named by a whole string, or in SQL. Variables often share its name."""
_FOLDER_FILES = ("index", "__init__", "mod")
_SHORTEST_PREFIX = 3
_COMMON = 100
"""A name with more matches than this is a common word, and a mere mention of it means little."""


class MatchPlace(IntEnum):
    """What kind of line a match is on, the likeliest to be a use first."""

    CODE = 0
    UNPARSED = 1
    PREFIX = 2
    TEST = 3
    SKIPPED = 4
    COMMENT = 5


REMARKS = ("", "not parsed", "may build the name", "test", "generated or vendored", IN_PROSE)


@frozen(order=True)
class NameMatch:
    """A line that holds the name. These sort by how likely each is to be a use."""

    place: MatchPlace
    is_unlike: bool
    """Whether the name stands otherwise than in a use, as with no receiver, or in another language."""
    is_no_call: bool
    distance: int
    """How little else ties its file to the node: from 0 for the node's own file, to 3 for an unrelated one."""
    path: str
    line: int


def written_name(node: Node) -> str | None:
    """The name by which code would refer to a node, if it has one."""
    if node.kind is Kind.MODULE:
        *folders, name = (node.path or "").split("/")
        stem = name.rpartition(".")[0] or name
        return folders[-1] if folders and stem in _FOLDER_FILES else stem
    if node.details.get("role") == "constructor":
        return node.name.rpartition(".")[0].rpartition(".")[2] or None
    if node.kind in DEFINITION_KINDS:
        return None if is_anonymous(node) or node.name.endswith(">") else short_name(node)
    return node.name if node.kind in (Kind.TABLE, Kind.TOPIC) else None


class NameSearch:
    """Looks for one name in the texts of files."""

    def __init__(self, index: RevisionIndex, gaps: Mapping[str, FileGaps], node: Node, name: str) -> None:
        self._index, self._gaps, self._node, self.name = index, gaps, node, name
        word = re.escape(name)
        is_data = node.kind in (Kind.TABLE, Kind.TOPIC)
        self._whole = re.compile(_AS_DATA.format(word) if is_data else rf"{word}(?<![\w$]{word})(?![\w$])")
        is_member = node.kind in DEFINITION_KINDS and "." in node.name and name == short_name(node)
        before = "[.:>#]" if is_member else r"(?<![.-])" if node.kind in DEFINITION_KINDS else r"""['"`/\s.]"""
        self._alike = re.compile(rf"""{before}(?<![\w$]){word}(?![\w$-]|['"]\s*:| ?=[^=])|['"`]{word}['"`](?!\s*:)""")
        self._quoted = re.compile(rf"""['"`/]{word}['"`]""")
        self._called = re.compile(rf"(?<![\w$]){word}\(")
        starts = _WORD_START.finditer(name) if node.kind is Kind.FUNCTION else ()
        self._prefixes = [name[: each.start()] for each in starts if each.start() >= _SHORTEST_PREFIX]
        prefixes = "|".join(map(re.escape, self._prefixes))
        # As in `getattr(self, "do_" + verb)`. A string that is built so names members, and mostly those nearby.
        self._built = re.compile(rf"""['"`](?:{prefixes})(?:['"]\s*\+|\{{|\$\{{|%s)""") if prefixes else None

    def matches(self, path: str, text: str) -> Iterator[NameMatch]:
        lines = text.split("\n")
        numbers = [number for number, line in enumerate(lines, 1) if self.name in line and self._whole.search(line)]
        is_near = path in self._near_files
        language = BY_SUFFIX.get(suffix_of(path))
        is_foreign = language is not None and language is not BY_SUFFIX.get(suffix_of(self._node.path or path))
        is_unresolved = self.name in self._gaps.get(path, FileGaps()).unresolved_calls
        distance = 0 if path == self._node.path else 1 if is_unresolved else 2 if is_near else 3
        for number in self._unexplained(path, numbers):
            line = lines[number - 1]
            is_call = bool(self._called.search(line)) or (path == self._node.path and path.endswith(_TEMPLATES))
            is_unlike = not (self._quoted.search(line) if is_foreign else is_call or self._alike.search(line))
            place = place_of_line(self._index, self._gaps, path, line)
            if place is not MatchPlace.COMMENT or path != self._node.path:
                yield NameMatch(place, is_unlike, not is_call, distance, path, number)
        for found in self._built.finditer(text) if self._built and is_near else ():
            yield NameMatch(MatchPlace.PREFIX, False, True, 0, path, text.count("\n", 0, found.start()) + 1)

    def may_build_name(self, path: str) -> bool:
        """Whether a file is worth searching though it lacks the whole name."""
        return self._built is not None and path in self._near_files

    def _unexplained(self, path: str, numbers: Sequence[int]) -> list[int]:
        left = list(numbers)
        for span in sorted(self._explained.get(path, ()), key=lambda span: (span[1] - span[0], span)):
            if at := next((number for number in left if span[0] <= number <= span[1]), None):
                left.remove(at)
        imports = [item for item in self._imports(path) if item.start_line and item.end_line]
        spans = [range(item.start_line or 0, (item.end_line or 0) + 1) for item in imports]
        imported = {number for number in numbers if any(number in span for span in spans)}
        # An import alone may rename the name or pass it on. Beside other mentions it says nothing more.
        return left if len(imported) == len(numbers) else [number for number in left if number not in imported]

    def _imports(self, path: str) -> Iterator[Evidence]:
        for edge in self._index.graph.edges_from(node_id("module", path)):
            if edge.target.startswith((Kind.MODULE, Kind.FOLDER, Kind.PACKAGE)):
                yield from edge.evidence

    @cached_property
    def _explained(self) -> Mapping[str, set[tuple[int, int]]]:
        """The spans of lines that each account for one mention: of the node or of a namesake, or of an edge to one."""
        graph, spans = self._index.graph, defaultdict[str, set[tuple[int, int]]](set)
        for node in {each.id: each for each in (self._node, *graph.search(self.name, graph.node_count))}.values():
            if written_name(node) == self.name:
                own = () if node.kind is Kind.MODULE else node.evidence
                for item in (*own, *(item for edge in graph.edges_to(node.id) for item in edge.evidence)):
                    spans[item.path].add((item.start_line or 0, item.end_line or 0))
        return spans

    @cached_property
    def _near_files(self) -> set[str | None]:
        """The node's file, those that import it or use its class, and those of the classes that it extends."""
        graph, around = self._index.graph, self._index.lineage(self._node.id)
        holders = [node for node in around if node.kind is not Kind.FOLDER]
        users = (item.path for node in holders for edge in graph.edges_to(node.id) for item in edge.evidence)
        classes = (node for node in holders if node.kind is Kind.CLASS)
        bases = (self._index.node(edge.target) for node in classes for edge in graph.edges_from(node.id))
        return {self._node.path, *users, *(base.path for base in bases if base)}


def place_of_line(index: RevisionIndex, all_gaps: Mapping[str, FileGaps], path: str, line: str) -> MatchPlace:
    gaps, module = all_gaps.get(path, FileGaps()), index.node(node_id("module", path))
    if path.endswith(_PROSE) or _COMMENT.match(line):
        return MatchPlace.COMMENT
    if gaps.skipped:
        return MatchPlace.SKIPPED
    if index.is_in_test(module.id) if module else kind_by_name(path) in TEST_KINDS:
        return MatchPlace.TEST
    return MatchPlace.CODE if module and gaps.is_read else MatchPlace.UNPARSED


def likeliest(matches: Collection[NameMatch], most: int) -> list[NameMatch]:
    """Choose the matches to list: fewer if they are unlikely, and two of each file before more of any."""
    seen = defaultdict[str, int](int)

    def rank(match: NameMatch) -> tuple[bool, bool, NameMatch]:
        seen[match.path] += 1
        is_idle = len(matches) > _COMMON and match.is_no_call and not match.path.endswith(_TEMPLATES)
        return match.place > MatchPlace.PREFIX or match.is_unlike or is_idle, seen[match.path] > 2, match

    ranked = enumerate(sorted(map(rank, sorted(matches)))[:most])
    return [match for at, (is_weak, _, match) in ranked if not is_weak or at < most // 3]
