"""Finds a project's pages, by their files' places or in its routers' configuration, and draws each at its path."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Module, merge
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.file_paths import places, url_of
from graphlin.core.system.nesting import WAYS, Nested, Nesting
from graphlin.core.system.pages.components import SINGLE_FILE_LANGUAGES, components
from graphlin.core.system.pages.configured import find_configured
from graphlin.core.system.pages.findings import FoundPage
from graphlin.core.system.pages.rules import PageFilesRule
from graphlin.core.system.parts import Part
from graphlin.core.system.routes.handlers import unwrapped
from graphlin.core.system.routes.paths import ParameterStyle, join_path
from graphlin.core.system.strings import HOLE
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Kind, Relation

_NOT_FOUND = ("/*", "/**", "/*404")


def find_pages(context: FileContext) -> Iterator[FoundPage | Nested]:
    if context.resolver.runs_in_browsers:
        yield from _placed(context)
        yield from find_configured(context)


def _placed(context: FileContext) -> Iterator[FoundPage]:
    file, members = context.file, context.evaluator.members
    for rule, place in places(context, PageFilesRule):
        is_component = file.language in SINGLE_FILE_LANGUAGES
        exported = [name for name in rule.exports if name in file.exports]
        if (is_component or exported) and (path := url_of(context, rule, place)) is not None:
            shown = components(context, merge(members.of(Module(file), name) for name in exported))
            loaders = merge(members.of(Module(file), name) for name in rule.loaders if name in file.exports)
            handlers = (
                *((code_id(file),) if is_component or not shown else shown),
                *ids_of(unwrapped(context, loaders)),
            )
            line = file.bindings[file.exports[exported[0]][0]].line if exported else 1
            yield FoundPage(context.origin_at(MODULE, line), (path,), handlers)


def draw_pages(findings: Sequence[FoundPage | Nested], system: SystemContext, drawing: Drawing) -> None:
    pages = [each for each in findings if type(each) is FoundPage]
    by_key: defaultdict[str, list[FoundPage]] = defaultdict(list)
    for page in pages:
        by_key[page.key].append(page)
    nesting = Nesting(_links(findings, pages))
    routed: set[Part] = set()
    for page in sorted((each for each in pages if each.path is not None and each.handlers), key=_is_whole_app):
        for runner in system.runners_of_file(page.origin.path):
            if page.is_whole_app and runner in routed:
                continue
            ways = nesting.ways(page.key, page.origin.path)
            above = (
                each
                for way in ways
                for each in product(*(by_key[link.parent] for link in way if link.parent in by_key))
            )
            for outer in WAYS.cut(above, page.origin.path):
                _draw([*outer, page], runner, system, drawing)
            routed.update(() if page.is_whole_app else (runner,))


def _is_whole_app(page: FoundPage) -> bool:
    return page.is_whole_app


def _links(findings: Sequence[FoundPage | Nested], pages: Sequence[FoundPage]) -> Iterator[Nested]:
    """What lies within what. A page at `a/*` has the rest of the path routed by its own component."""
    links = [each for each in findings if type(each) is Nested]
    nested = {each.child for each in links}
    yield from links
    yield from (
        Nested(page.origin, page.origin.owner, page.key) for page in pages if page.key and page.key not in nested
    )
    for page in (each for each in pages if each.path and str(each.path[-1]).endswith("*")):
        yield from (Nested(page.origin, page.key, handler) for handler in page.handlers)


def _draw(chain: Sequence[FoundPage], runner: Part, system: SystemContext, drawing: Drawing) -> None:
    """Draw the last page of a chain, in which each lies within the one before."""
    page, pieces = chain[-1], list[str]()
    for each in chain:
        text = system.expand(each.path or (), runner).text
        is_continued = bool(pieces) and pieces[-1].endswith("*")
        if is_continued:
            pieces[-1] = pieces[-1].rstrip("*")
        pieces = [text] if text.startswith("/") and not is_continued else [*pieces, text]
    path = join_path(pieces, ParameterStyle.COLON).rstrip("/") or "/"
    if path in _NOT_FOUND or " " in path:
        return
    doubtful = HOLE in path or runner.doubtful
    origin = replace(page.origin, evidence=tuple(item for each in reversed(chain) for item in each.origin.evidence))
    guards = [name for each in chain for name in each.guards]
    id = drawing.entry_point(origin, runner, Kind.PAGE, path, doubtful, guards)
    for handler in page.handlers:
        drawing.edge(origin.path, id, Relation.CALLS, handler, page.origin.evidence, doubtful)
