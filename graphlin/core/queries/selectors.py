"""Finds the nodes that a selector names: a node id, `KIND:NAME`, `path:GLOB`, `PATH:LINE`, or a bare name or path."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from fnmatch import translate
from functools import cache

from pathspec import GitIgnoreSpec

from graphlin.core.graph.reader import GraphReader
from graphlin.model.errors import UserError
from graphlin.model.graph import DEFINITION_KINDS, Kind, Node, is_anonymous
from graphlin.model.ids import NodeId, node_id

MAX_SELECTOR_LENGTH = 2_000
_KINDS = {kind.value: kind for kind in Kind}
_PLACE = re.compile(r"(.+):([0-9]{1,9})")


def select(graph: GraphReader, selector: str) -> Sequence[Node]:
    """Give the nodes that match, sorted by id. Brackets are common in paths, so a literal match precedes a glob."""
    if len(selector) > MAX_SELECTOR_LENGTH:
        raise UserError(f"A selector holds at most {MAX_SELECTOR_LENGTH:,} characters; use a shorter glob")
    if node := graph.node(NodeId(selector)):
        return [node]
    prefix, colon, pattern = selector.partition(":")
    if colon and prefix == "path":
        return _by_path(graph, pattern)
    if colon and prefix == Kind.EXTERNAL:
        found = _by_name(graph.nodes_of_kind(Kind.EXTERNAL), pattern)
        return _sorted((*found, *(each for each in _by_host(graph, pattern) if each not in found)))
    if colon and prefix in _KINDS:
        return _by_name(graph.nodes_of_kind(_KINDS[prefix]), pattern)
    if (place := _PLACE.fullmatch(selector)) and (found := holders_of_line(graph, place[1], int(place[2]))):
        return found[:1]
    is_glob = any(mark in selector for mark in "*?[")
    candidates = graph.search("" if is_glob else selector, graph.node_count)
    # A job or a command mostly bears the name of its function or its program, which is what that name means.
    # An anonymous function may bear that of its route.
    named_first = [
        each for each in candidates if is_glob or not (each.kind in (Kind.JOB, Kind.COMMAND) or is_anonymous(each))
    ]
    return (
        _by_name(named_first, selector)
        or _by_name(candidates, selector)
        or _by_path(graph, selector)
        or _by_host(graph, selector)
    )


def select_some(graph: GraphReader, selector: str) -> Sequence[Node]:
    """Give the outermost nodes that a selector matches. If there are none, raise an error with suggestions."""
    nodes = select(graph, selector)
    if not nodes:
        raise UserError(f"Nothing matches {selector[:200]!r}; {_remedy(graph, selector)}")
    if not any(mark in selector for mark in "*?["):  # A test's title is often the name of what it tests.
        nodes = [node for node in nodes if not is_anonymous(node)] or nodes
    ids = {node.id for node in nodes}
    return [node for node in nodes if node.parent not in ids]


def _by_name(nodes: Sequence[Node], pattern: str) -> list[Node]:
    """Match whole names or, failing that, the ends of dotted ones, so that `follow` finds `User.follow`."""
    glob = re.compile(translate(pattern)).match
    tests: Iterable[Callable[[Node], object]] = (
        lambda node: node.name == pattern,
        lambda node: glob(node.name),
        lambda node: node.kind in (Kind.FUNCTION, Kind.CLASS) and node.name.endswith(f".{pattern}"),
        lambda node: glob(node.id.partition(":")[2]),
    )
    return next((found for test in tests if (found := _sorted(filter(test, nodes)))), [])


def _by_host(graph: GraphReader, pattern: str) -> list[Node]:
    """Match the boxes of outside services by the other hosts that each stands for."""
    glob = re.compile(translate(pattern)).match
    parts = (*graph.nodes_of_kind(Kind.DATASTORE), *graph.nodes_of_kind(Kind.EXTERNAL))
    return _sorted(each for each in parts if (hosts := each.details.get("hosts")) and any(map(glob, hosts.split(", "))))


def path_test(pattern: str) -> Callable[[str], bool]:
    """Make a test of whether `path:PATTERN` covers a path, which need not be on the map."""
    lies_within, fits = _path_tests(pattern)
    return lambda path: lies_within(path) or fits(path)


def _path_tests(pattern: str) -> tuple[Callable[[str], bool], Callable[[str], bool]]:
    """Read a pattern as a plain path, and as a glob in which `*` stays within a folder and `**` crosses folders."""
    pattern = pattern.removeprefix("./").strip("/")

    @cache
    def glob() -> GitIgnoreSpec:
        try:
            return GitIgnoreSpec.from_lines([f"/{'**' if pattern == '.' else pattern}"])
        except (ValueError, re.error):
            raise UserError(f"{pattern[:200]!r} is not a valid glob; write one like app/**/*.py") from None

    return lambda path: f"{path}/".startswith(f"{pattern}/"), lambda path: glob().match_file(path)


def _by_path(graph: GraphReader, pattern: str) -> list[Node]:
    """Match files and folders, with all that is in them."""
    files = [*graph.nodes_of_kind(Kind.FOLDER), *graph.nodes_of_kind(Kind.MODULE)]
    matches = ([node for node in files if test(node.path or "")] for test in _path_tests(pattern))
    found = next(filter(None, matches), list[Node]())
    for node in found:
        if node.kind is not Kind.FOLDER:
            found += graph.children(node.id)
    return _sorted(found)


def holders_of_line(graph: GraphReader, path: str, line: int) -> list[Node]:
    """List the definitions that hold a line, innermost first, and then its file."""
    nodes = list(filter(None, [graph.node(node_id("module", path.removeprefix("./")))]))
    for node in nodes:
        nodes += (child for child in graph.children(node.id) if child.kind in DEFINITION_KINDS)
    holders = [
        (span.end_line - span.start_line, node.kind is Kind.MODULE, node.kind is Kind.CONSTANT, -len(node.id), node.id)
        for node in nodes
        for span in node.evidence
        if span.path == node.path and span.start_line and span.end_line and span.start_line <= line <= span.end_line
    ]
    return list(filter(None, (graph.node(id) for *_, id in sorted(holders))))


def _sorted(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.id)


def _remedy(graph: GraphReader, selector: str) -> str:
    prefix, colon, rest = selector.partition(":")
    if colon and prefix.isalpha() and prefix != "path" and prefix not in _KINDS:
        return f"start it with path: or a kind ({', '.join(_KINDS)})"
    word = (rest if colon and prefix.isidentifier() else prefix).strip("*")
    if word and (close := _spelt_alike(graph, prefix, word) or graph.search(word, 3)):
        return f"try {' or '.join(node.id for node in close)}"
    return "look for it with `graphlin find`"


def _spelt_alike(graph: GraphReader, kind: str, name: str) -> list[Node]:
    nodes = {node.name: node for node in graph.nodes_of_kind(_KINDS[kind])} if kind in _KINDS else {}
    return [nodes[close] for close in get_close_matches(name[:200], nodes, cutoff=0.8)]
