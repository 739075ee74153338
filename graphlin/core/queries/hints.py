"""Says how a library or the language may run a definition that none of the project's code names."""

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice

from graphlin.core.facts.expressions import Attribute, Defined, Expression, Index, Name, Result, Typed
from graphlin.core.facts.file import Definition, FileFacts, Trait
from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.traversal import reachable
from graphlin.core.queries.escapes import FactsOf, library_takers
from graphlin.core.queries.inheritance import Inheritance
from graphlin.core.system.called_by_name import CalledByName
from graphlin.core.system.definitions import written_decorator
from graphlin.model.graph import Kind, Node, is_anonymous, short_name
from graphlin.model.ids import NodeId

_FEW_PLUGINS = 2
RulesOf = Callable[[str | None], Iterable[CalledByName]]
"""Takes a language."""


def hints(index: RevisionIndex, node: Node, facts_of: FactsOf, rules_of: RulesOf) -> Iterator[str]:
    if not (declared := _declared(node, facts_of)):
        return
    file, definition = declared
    inheritance = Inheritance(index.graph)
    cls = next(index.lineage(inheritance.owner(node)), None)
    for rule in rules_of(file.language) if cls is None or _is_in_use(index, cls, inheritance) else ():
        if any(
            fnmatchcase(short_name(node), name)
            for name in (rule.methods if cls or definition.traits & Trait.RECEIVER else rule.functions)
        ):
            yield f"{rule.by} may call it by its name."
            break
    if overridden := inheritance.overridden(node):
        yield f"It overrides or implements {overridden[0].name}, which may require it."
    elif definition.traits & Trait.OVERRIDES:
        yield "It overrides or implements a method that is not on the map, through which a library may call it."
    if cls and definition.traits & Trait.CONSTRUCTOR and index.graph.edges_to(cls.id):
        yield "Other code names its class, so a library may construct it."
    overloads = (each for each in index.graph.children(node.parent) if each.name == node.name and each != node)
    if any(index.graph.edges_to(each.id) for each in overloads):
        yield "Another definition with its name is in use, and some of those uses may be of this one."
    if cls and (is_anonymous(cls) or cls.name.endswith(">")):
        yield "Its class has no name, so whatever is handed the class or its object may call it."
    inert = {name for rule in rules_of(file.language) for name in rule.inert_decorators}
    if names := _decorators(file, definition, inert):
        yield f"It bears {names}, by which a library may run it."
    if cls and (outer := _declared(cls, facts_of)) and (names := _decorators(*outer, inert)):
        yield f"Its class bears {names}, by which a library may call its methods."
    if bases := _outside_bases(index, inheritance, cls or node, facts_of):
        subject, end = ("Its class", "call it") if cls else ("It", "find it")
        yield f"{subject} extends {', '.join(bases)}, which is not on the map and may {end} by its name."
    if cls and not bases and (taker := next(library_takers(index, cls, facts_of), None)):
        yield f"Its class or an object of it is passed to {taker}, which is not on the map and may call it by its name."
    defaults = (file.bindings[at].value for at in file.exports.get("default", ()))
    if node.name == "default" or any(
        type(each) is Defined and file.definitions[each.definition] is definition for each in defaults
    ):
        yield "It is its file's default export, so whatever loads the file may use it by any name."
    if cls is None and node.name in file.exports:
        yield from _as_export(index, node, facts_of)


def _as_export(index: RevisionIndex, node: Node, facts_of: FactsOf) -> Iterator[str]:
    """Say whether a top-level definition looks like a plug-in's, or like part of a library's public interface."""
    module = next(index.lineage(node.parent))
    ids = (NodeId(f"{node.kind}:{each.path}#{node.name}") for each in index.graph.children(module.parent))
    if (others := sum(index.node(id) is not None for id in ids) - 1) >= _FEW_PLUGINS:
        yield f"{others:,} other files in its folder define this name too, so a loader may call it in each by name."

    def passing_on(id: NodeId) -> Iterator[NodeId]:
        for edge in index.graph.edges_to(id):
            lines = {item.start_line for item in edge.evidence}
            file = facts_of(edge.evidence[0].path) if edge.source.startswith(Kind.MODULE) and edge.evidence else None
            if file and any(each.wildcard and each.start_line in lines for each in file.imports):
                yield edge.source

    for outer in filter(None, map(index.node, islice(reachable(module.id, passing_on), 1, None))):
        if all(index.is_in_test(edge.source) for edge in index.graph.edges_to(outer.id)):
            yield f"{outer.path} passes on all of its file's names, perhaps to users outside this project."
            return


def _is_in_use(index: RevisionIndex, cls: Node, inheritance: Inheritance) -> bool:
    """Whether a class may have objects. It has none if it is named only by an unused factory such as `NewX`."""
    users = filter(None, (index.node(edge.source) for edge in index.graph.edges_to(cls.id)))
    outsiders = [user for user in users if inheritance.owner(user) != cls.id]
    return not outsiders or any(
        user.kind is not Kind.FUNCTION or index.graph.edges_to(user.id) or not user.name.lower().startswith("new")
        for user in outsiders
    )


def _declared(node: Node, facts_of: FactsOf) -> tuple[FileFacts, Definition] | None:
    file, key = facts_of(node.path or ""), node.id.removeprefix(f"{node.kind}:{node.path}#")
    return next(((file, each) for each in file.definitions if each.key == key), None) if file else None


def _decorators(file: FileFacts, definition: Definition, inert: set[str]) -> str:
    names = (written_decorator(file, file.calls[at]).name for at in definition.decorators)
    return ", ".join(f"@{name}" for name in dict.fromkeys(names) if name and name not in inert)


def _outside_bases(index: RevisionIndex, inheritance: Inheritance, cls: Node, facts_of: FactsOf) -> list[str]:
    """The names of the libraries' classes and interfaces that a class inherits from, at any remove."""
    found: dict[str, None] = {}
    for node in filter(None, map(index.node, reachable(cls.id, inheritance.bases))):
        own = [short_name(base) for base in map(index.node, inheritance.bases(node.id)) if base]
        declared = _declared(node, facts_of)
        if declared and len(declared[1].bases) > len(own):
            names = (_last_name(declared[0], base) for base in declared[1].bases)
            found |= dict.fromkeys(name for name in names if name and name not in own)
    return list(found)


def _last_name(file: FileFacts, base: Expression | None) -> str | None:
    if type(base) is Name or type(base) is Attribute:
        return base.name
    if type(base) is Result:
        return file.calls[base.call].name
    if type(base) is Index:
        return _last_name(file, base.base)
    return _last_name(file, base.type) if type(base) is Typed else None
