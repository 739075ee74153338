"""Looks for uses that the map may have missed, so that an empty or short answer is never taken as proof."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath

from graphlin.core.facts.file import FileFacts
from graphlin.core.graph.index import RevisionIndex
from graphlin.core.queries.folding import is_unnamed
from graphlin.core.queries.hints import hints
from graphlin.core.queries.results import PossibleUses, TextMatch
from graphlin.core.queries.selectors import holders_of_line
from graphlin.core.queries.text_matches import (
    REMARKS,
    MatchPlace,
    NameMatch,
    NameSearch,
    likeliest,
    place_of_line,
    written_name,
)
from graphlin.core.render.phrases import counted, first_few
from graphlin.core.text import decode_text, is_mostly_text, may_hold
from graphlin.model.graph import Kind, Node
from graphlin.packs import load_called_by_name
from graphlin.workspace.quoting import shortened
from graphlin.workspace.view import WorkspaceView

THIN = 2
"""With no more users than this in the product, a node's name is looked for in every file."""
_MAX_NAMES = 10
_MAX_LISTED = 12
_NOT_CODE = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|ico|svg|woff2?|ttf|pdf|mp[34]|zip|gz|[pm]o|xlf|map)$")


def possible_uses(view: WorkspaceView, index: RevisionIndex, used: Sequence[tuple[Node, int]]) -> PossibleUses:
    """Gather what suggests further uses of some nodes. Each comes with the number of its users in the product."""
    nodes = [node for node, _ in used if written_name(node)]
    gaps, is_thin = view.state.gaps, any(users <= THIN for _, users in used)
    if not view.policy.read_source:
        return PossibleUses(gaps=["With read_source off the map has no edges, so nothing is known of any use."])
    if len(nodes) > _MAX_NAMES:
        too_many = f"Names are looked for in the text only when at most {_MAX_NAMES} nodes are selected."
        return PossibleUses(gaps=[too_many, *_unread(view)] if is_thin else ())
    names = {name: node for node in reversed(nodes) if (name := written_name(node))}
    searches = [NameSearch(index, gaps, node, name) for name, node in names.items()]
    if is_thin and searches:
        paths = [path for path in view.files() if not _NOT_CODE.search(path)]
    else:
        paths = [path for path, found in gaps.items() if not names.keys().isdisjoint(found.unresolved_calls)]
    matches, searched = _search(view, paths, searches)
    likely = likeliest(matches, _MAX_LISTED)
    listed = [each for each in likely if not _is_in_secret(view, each, list(names))]
    notes = list(_unread(view)) if is_thin else []
    if len(listed) < len(likely):
        notes.append("The name also stands in a value that is redacted as a secret.")
    if is_thin and not matches and searched < len(paths):
        notes.append(f"Not searched: {counted(len(paths) - searched, 'credential, linked or very large file')}.")
    return PossibleUses(
        _hints(view, index, [node for node, users in used if not users and node in nodes]),
        _quoted(view, listed, list(names)),
        len(matches),
        searched if is_thin else 0,
        notes,
    )


def _search(view: WorkspaceView, paths: Sequence[str], searches: Sequence[NameSearch]) -> tuple[set[NameMatch], int]:
    matches, searched = set[NameMatch](), 0
    for path, content in view.contents(paths):
        searched += 1
        wanted = [each for each in searches if may_hold(content, each.name) or each.may_build_name(path)]
        if wanted and is_mostly_text((text := decode_text(content)).encode()):
            matches.update(match for search in wanted for match in search.matches(path, text))
    return matches, searched


def _is_in_secret(view: WorkspaceView, match: NameMatch, names: Sequence[str]) -> bool:
    """Whether redaction takes the name out of its line, so that to cite the line would give a secret away."""
    line = b"".join((view.text(match.path) or b"").split(b"\n")[match.line - 1 : match.line])
    return match.place is not MatchPlace.PREFIX and not any(name.encode() in line for name in names)


def _quoted(view: WorkspaceView, matches: Sequence[NameMatch], names: Sequence[str]) -> list[TextMatch]:
    lines_of = cache(view.shown_lines)

    def text(match: NameMatch) -> str | None:
        line = "".join(lines_of(match.path)[match.line - 1 : match.line])
        return shortened(line, max(map(line.find, names))) or None

    return [_text_match(view, each.path, each.line, text(each), each.place) for each in matches]


def _text_match(view: WorkspaceView, path: str, line: int, text: str | None, place: MatchPlace) -> TextMatch:
    holders = (each for each in holders_of_line(view.graph, path, line) if each.kind is not Kind.MODULE)
    return TextMatch(path, line, text, REMARKS[place], next((it.name for it in holders if not is_unnamed(it)), None))


def _has_line_with(content: bytes, words: Sequence[str]) -> bool:
    if not all(may_hold(content.lower(), word) for word in words):
        return False
    text = decode_text(content).lower()
    return is_mostly_text(text.encode()) and any(all(word in line for word in words) for line in text.split("\n"))


def lines_with(view: WorkspaceView, words: Sequence[str]) -> Iterator[TextMatch]:
    """Find the lines that hold all of some words in small letters, the product's code first. Secrets match nothing."""
    index, gaps = RevisionIndex(view.graph), view.state.gaps
    paths = [path for path in view.files() if not _NOT_CODE.search(path)] if view.policy.display_evidence else []
    holding = [path for path, content in view.contents(paths) if _has_line_with(content, words)]
    for path in sorted(holding, key=lambda path: place_of_line(index, gaps, path, "")):
        for number, line in enumerate(view.shown_lines(path), 1):
            if all(word in line.lower() for word in words):
                text = shortened(line, line.lower().find(words[0]))
                yield _text_match(view, path, number, text, place_of_line(index, gaps, path, line))


def _hints(view: WorkspaceView, index: RevisionIndex, nodes: Sequence[Node]) -> list[str]:
    @cache
    def facts_of(path: str) -> FileFacts | None:
        parsed = view.parsed([path])[0][path] if path in view.artifacts else None
        return parsed.facts() if parsed else None

    rules = load_called_by_name(view.packs())
    found = ((node, hint) for node in nodes for hint in hints(index, node, facts_of, rules))
    return [f"{node.name}: {hint}" if len(nodes) > 1 else hint for node, hint in found]


def _unread(view: WorkspaceView) -> Iterator[str]:
    """Name the source files that have no edges, or only some, since a use in one of them is not on the map."""
    unread = {path: found for path, found in view.state.gaps.items() if found.unparsed or found.damaged_lines}
    if unread:
        suffixes = Counter(path.suffix or path.name for path in map(PurePosixPath, unread))
        kinds = first_few([f"{count:,} {suffix}" for suffix, count in suffixes.most_common()], 4)
        yield f"No edges, or only some, come from {counted(len(unread), 'file')} that could not be parsed ({kinds})."
    if unavailable := view.state.coverage.unavailable:
        yield f"{counted(unavailable, 'file')} could not be opened."
