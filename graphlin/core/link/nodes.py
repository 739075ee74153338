"""The nodes that a file gives by itself: its folders, its module and its definitions."""

from collections.abc import Container, Iterator
from functools import cache

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, FileKind, Trait
from graphlin.core.snippets import snippet_hash
from graphlin.model.graph import Basis, Evidence, Kind, Node
from graphlin.model.ids import NodeId, node_id

_ROLES = ((Trait.TEST, "test"), (Trait.CONSTRUCTOR, "constructor"), (Trait.INTERFACE, "interface"))
_FILE_ROLES = {
    FileKind.TEST: "test",
    FileKind.LIKELY_TEST: "test",
    FileKind.EXAMPLE: "example",
    FileKind.LIKELY_EXAMPLE: "example",
}


def is_module(file: FileFacts | None) -> bool:
    return file is not None and file.language is not None and not file.skipped


def cite(file: FileFacts, start: int, end: int, basis: Basis = Basis.PARSED) -> Evidence:
    if end > file.line_count or start > end:
        end = min(end, file.line_count)
        start = min(start, end)
    return Evidence(file.path, start, end, snippet_hash(file.digests, start, end), basis)


def code_id(file: FileFacts, definition: int = MODULE) -> NodeId:
    if definition == MODULE:
        return node_id("module", file.path)
    found = file.definitions[definition]
    return NodeId(f"{'class' if found.traits & Trait.CLASS else 'function'}:{file.path}#{found.key}")


def constant_id(file: FileFacts, kind: Kind, name: str) -> NodeId:
    return NodeId(f"{kind}:{file.path}#{name}")


def exported_constants(file: FileFacts, name: str) -> list[tuple[Kind, str]]:
    """The kind and name of each constant that a file exports under a name, unless that may be something else too."""
    bindings = [file.bindings[at] for at in file.exports.get(name, ())]
    constants = [each.constant for each in bindings if each.constant or each.owner == MODULE]
    found = [(each.kind, each.name) for each in constants if each and not each.may_be_alias]
    return list(dict.fromkeys(found)) if len(found) == len(constants) else []


def folders_of(path: str) -> Iterator[str]:
    """The folders that hold a path, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def folder_node(path: str) -> Node:
    return Node(
        node_id("folder", path), Kind.FOLDER, path.rpartition("/")[2], _folder_id(path), path, (Evidence(path),)
    )


def module_node(file: FileFacts, member_of: tuple[NodeId, ...], kind: FileKind) -> Node:
    path = file.path
    details = {"language": file.language or ""} | ({"role": _FILE_ROLES[kind]} if kind in _FILE_ROLES else {})
    evidence = cite(file, 1, file.line_count) if file.line_count else Evidence(path)
    return Node(
        code_id(file),
        Kind.MODULE,
        path.rpartition("/")[2],
        _folder_id(path),
        path,
        (evidence,),
        member_of=member_of,
        details=details,
    )


def definition_nodes(file: FileFacts, aliases: Container[int] = ()) -> list[Node]:
    """The nodes of a file's classes, functions and constants. `aliases` are bindings that proved to be no constants."""
    nodes: list[Node] = []
    module = code_id(file)
    for index, definition in enumerate(file.definitions):
        traits = definition.traits
        nodes.append(
            Node(
                code_id(file, index),
                Kind.CLASS if traits & Trait.CLASS else Kind.FUNCTION,
                definition.label or definition.name,
                module if definition.parent == MODULE else nodes[definition.parent].id,
                file.path,
                (cite(file, definition.start_line, definition.end_line),),
                details=_details(traits, definition.is_anonymous),
            )
        )
    by_id = {node.id: node for node in nodes}
    for index, binding in enumerate(file.bindings):
        if (
            (it := binding.constant)
            and index not in aliases
            and (id := constant_id(file, it.kind, it.name)) not in by_id
        ):
            evidence, details = (
                (cite(file, it.start_line, it.end_line),),
                {"role": "type"} if it.kind is Kind.CLASS else {},
            )
            by_id[id] = Node(id, it.kind, it.name, code_id(file, it.parent), file.path, evidence, details=details)
    return list(by_id.values())


@cache
def _details(traits: int, is_anonymous: bool) -> dict[str, str]:
    details = next(({"role": role} for trait, role in _ROLES if traits & trait), {})
    return details | {"anonymous": "true"} if is_anonymous else details


def _folder_id(path: str) -> NodeId | None:
    folder = path.rpartition("/")[0]
    return node_id("folder", folder) if folder else None
