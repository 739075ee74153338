"""Finds a file's open calls, those worth asking Jev about: unresolved, tentative, or into an unknown library."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from attrs import frozen

from graphlin.core.classify.candidates import Doubt
from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Index, Name, Result, This
from graphlin.core.facts.file import Call, CallKind, FileFacts, Trait
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.graph.damage import is_read
from graphlin.core.graph.reader import GraphReader
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import code_id
from graphlin.core.link.reach import own_calls
from graphlin.core.link.resolver import Package, Unresolved
from graphlin.core.link.values import Class, Foreign, Function, Values, trail
from graphlin.model.graph import ENTRY_POINT_KINDS, Classification, Evidence, Relation
from graphlin.model.ids import NodeId

CONFIRMED = "confirmed_by"
"""The key in an edge's details which says that Jev confirmed an edge that the parser left tentative."""

_CODE = ("module:", "class:", "function:", "constant:", "folder:", "package:")
_EVERYDAY = re.compile(
    r"append|extend|items|keys|values|copy|sort|[lr]?strip|r?split(lines)?|join|format|lower|upper|replace|(en|de)code"
    r"|(starts|ends)_?with|trim|to_?(string|lowercase|uppercase|owned|fixed)|map|filter|reduce|for_?each|includes|slice"
    r"|concat|index_?of|contains|equals|len|is_?empty|iter|collect|clone|unwrap|then|catch|json|preventdefault",
    re.IGNORECASE,
)
"""Common methods of strings and collections. On an unknown receiver they are not worth a question."""
_LOGGING = re.compile(r"(log)?(debug|info(rmation)?|warn(ing)?|error|exception)[f!]?|_\w?", re.IGNORECASE)
"""Logging and translation functions, which are not worth a question either."""

Lines = tuple[int, int]
Place = tuple[str, int, int]


@frozen
class OpenCall:
    """A call that is worth asking Jev about, with what is known of the object that it is made on."""

    call: Call
    owner: int
    """The index of the definition that makes the call or, for a decorator, of the one that it decorates."""
    doubt: Doubt
    receiver: str
    library: str | None = None
    origins: tuple[Place, ...] = ()
    """Where the receiver is imported and constructed."""
    suspects: tuple[NodeId, ...] = ()


@frozen
class _Import:
    library: str
    prefixes: tuple[str, ...]
    """The prefixes of the linker's names for what this import brings in, such as `redis.`."""
    is_wildcard: bool
    place: Place


def find_open_calls(evaluator: Evaluator, file: FileFacts, graph: GraphReader) -> list[OpenCall]:
    settled, suspects = _drawn(file, graph)
    imports = _Imports(evaluator)
    decorated = dict(_decorators(file))
    open_calls: list[OpenCall] = []
    for index, callees in own_calls(evaluator, file).items():
        call = file.calls[index]
        owner = decorated.get(id(call), call.owner)
        if (call.name or _lines(call) in suspects) and not is_inline_test(file, owner):
            open_calls += _if_open(file, call, owner, callees, imports, suspects.get(_lines(call), ()))
    familiar = _familiar([site for site in open_calls if _lines(site.call) in settled])
    used = {place for site in open_calls if site.owner != MODULE for place in site.origins}
    return [
        site
        for site in open_calls
        if _lines(site.call) not in settled
        and (site.call.kind != CallKind.ANNOTATION or site.owner != site.call.owner)
        and (site.owner == site.call.owner or _may_subscribe(file, site))
        and (site.suspects or not _LOGGING.fullmatch(site.call.name))
        and (site.suspects or site.library not in familiar)
        and not (site.owner == MODULE and (file.path, *_lines(site.call)) in used)
    ]


def _if_open(
    file: FileFacts, call: Call, owner: int, callees: Values, imports: "_Imports", suspects: Sequence[NodeId]
) -> Iterator[OpenCall]:
    foreign = [each for each in callees if type(each) is Foreign]
    is_own = any(isinstance(each, Class | Function) for each in callees)
    receiver = _written(file, call.callee.base if type(call.callee) is Attribute else call.callee) or call.name
    library, origins = next(filter(None, (imports.behind(file, each) for each in foreign)), (None, ()))
    if suspects and (library or not foreign) and receiver:
        yield OpenCall(call, owner, Doubt.TENTATIVE, receiver, library, origins, tuple(suspects))
    elif library and not is_own:
        yield OpenCall(call, owner, Doubt.UNFAMILIAR, receiver, library, origins)
    elif not (is_own or any(each.certain or each.via for each in foreign) or call.kind == CallKind.ANNOTATION):
        library, origins = imports.of_name(file, receiver.partition(".")[0])
        if library or not _EVERYDAY.fullmatch(call.name):
            yield OpenCall(call, owner, Doubt.UNRESOLVED, receiver, library, origins)


def _decorators(file: FileFacts) -> Iterator[tuple[int, int]]:
    """Finds which definition each decorator call is on, as pairs of the call's `id()` and the definition's index."""
    for position, definition in enumerate(file.definitions):
        for call in map(file.calls.__getitem__, definition.decorators):
            yield id(call), position
            if type(call.callee) is Result:
                yield id(file.calls[call.callee.call]), position


def _may_subscribe(file: FileFacts, decorator: OpenCall) -> bool:
    """Whether a decorator has arguments, as `@bus.on("orders")` does, and so may subscribe its function to events."""
    is_told = decorator.call.kind != CallKind.DECORATOR and (decorator.call.arguments or decorator.call.keywords)
    return bool(is_told) and not file.definitions[decorator.owner].traits & Trait.CLASS


def _familiar(explained: Sequence[OpenCall]) -> set[str]:
    """The libraries that Jev need not be asked about, since a call to each already gave an edge in this file."""
    by_lines: defaultdict[Lines, set[str]] = defaultdict(set)
    for site in explained:
        by_lines[_lines(site.call)].update([site.library] if site.library else [])
    return {library for libraries in by_lines.values() if len(libraries) == 1 for library in libraries}


def _drawn(file: FileFacts, graph: GraphReader) -> tuple[set[Lines], Mapping[Lines, list[NodeId]]]:
    """Finds what the map has for a file's calls: the line ranges it explains, and the targets of tentative edges."""

    def cited(evidence: Sequence[Evidence]) -> list[Lines]:
        own = (item for item in evidence if item.path == file.path and is_read(item))
        return [(item.start_line or 0, item.end_line or 0) for item in own]

    entry_points = (node for node in graph.children(code_id(file)) if node.kind in ENTRY_POINT_KINDS)
    settled = {lines for each in entry_points for lines in cited(each.evidence)}
    suspects: defaultdict[Lines, list[NodeId]] = defaultdict(list)
    for owner in range(MODULE, len(file.definitions)):
        for edge in graph.edges_from(code_id(file, owner)):
            if edge.relation is Relation.DEPENDS_ON and edge.target.startswith(_CODE):
                continue  # A name that is only used says nothing of a call on its line.
            if edge.classification is Classification.TENTATIVE or CONFIRMED in edge.details:
                for lines in cited(edge.evidence):
                    suspects[lines].append(edge.target)
            elif not edge.target.startswith(_CODE):
                settled.update(cited(edge.evidence))
    return settled, suspects


class _Imports:
    """Looks up which third-party or unresolved import a call comes through. The standard library is left out."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._by_path: dict[str, list[_Import]] = {}

    def behind(self, file: FileFacts, callee: Foreign) -> tuple[str, tuple[Place, ...]] | None:
        """The library that a callee comes from, with the lines that import it and first call it."""
        sites = [each.site for each in trail(callee) if type(each) is Foreign and each.site]
        made = tuple((site.file.path, *_lines(site.call)) for site in sites[-1:])
        imports = [each for other in (*(site.file for site in reversed(sites)), file) for each in self._of(other)]
        for each in imports:
            if f"{callee.name}.".replace("(", ".").startswith(each.prefixes):
                return each.library, (each.place, *made)
        # After a wildcard, names are simple, and only an object's methods are worth a question.
        wildcards = [each.place for each in imports if each.is_wildcard]
        kind, is_method, _ = callee.name.partition("().")
        is_likely = wildcards and is_method and not _EVERYDAY.fullmatch(callee.name.rpartition(".")[2])
        return (kind.partition(".")[0], (*wildcards[:2], *made)) if is_likely else None

    def of_name(self, file: FileFacts, name: str) -> tuple[str | None, tuple[Place, ...]]:
        """The library and import line that a name probably comes from, for when the linker cannot follow the name."""
        found = (each for each in self._of(file) if f"{name}." in each.prefixes)
        return next(((each.library, (each.place,)) for each in found), (None, ()))

    def _of(self, file: FileFacts) -> list[_Import]:
        if file.path not in self._by_path:
            self._by_path[file.path] = list(self._read(file))
        return self._by_path[file.path]

    def _read(self, file: FileFacts) -> Iterator[_Import]:
        resolver = self._evaluator.resolver(file.language)
        for statement in file.imports:
            place = file.path, statement.start_line, statement.end_line
            names = []
            # In some languages an import binds no name.
            with suppress(NotImplementedError):
                names = [each.name for each in resolver.imported(file, statement) if type(each) is Foreign]
            for target in resolver.targets(file, statement):
                if isinstance(target, Package):
                    prefixes = tuple(f"{name}." for name in (*names, statement.specifier))
                    yield _Import(target.name, prefixes, statement.wildcard, place)
                elif isinstance(target, Unresolved):
                    last = re.split(r"[./:]", target.specifier)[-1] or statement.member or target.specifier
                    yield _Import(last, tuple(f"{name}." for name in (*names, statement.member or last)), False, place)


def _written(file: FileFacts, expression: Expression | None) -> str:
    """The object of a call as dotted names, without calls or indexes: `self.db[0].open()` gives `self.db.open`."""
    match expression:
        case Name(name=name):
            return name
        case This():
            return "self" if file.language in ("python", "rust") else "this"
        case Attribute(base=base, name=name):
            return f"{_written(file, base)}.{name.removeprefix('#')}".removeprefix(".")
        case Index(base=base):
            return _written(file, base)
        case Result(call=call):
            return _written(file, file.calls[call].callee)
    return ""


def _lines(call: Call) -> Lines:
    return call.start_line, call.end_line
