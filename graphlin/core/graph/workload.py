"""Made-up patches in the shape and proportions of a real project's, for timing the reducers."""

from graphlin.model.graph import Edge, Evidence, Kind, Node, Relation
from graphlin.model.ids import NodeId, edge_id, node_id
from graphlin.model.patch import Operation, RemoveEdge, RemoveNode, UpsertEdge, UpsertNode

FUNCTIONS_PER_FILE = 12
CALLS_PER_FUNCTION = 2
EDGES_PER_FILE = FUNCTIONS_PER_FILE * CALLS_PER_FUNCTION


def scanned_nodes(file: int) -> list[Operation]:
    path = _path(file)
    module = Node(node_id(Kind.MODULE, path), Kind.MODULE, path.rpartition("/")[2], None, path, _cite(file, 1, 400))
    return [UpsertNode(module), *(UpsertNode(_function(file, number, 0)) for number in range(FUNCTIONS_PER_FILE))]


def scanned_edges(file: int, files: int, shift: int = 0, first: int = 0) -> list[Operation]:
    """Makes up one file's call edges for a benchmark: each function calls one in its file and one elsewhere."""
    return [
        UpsertEdge(_call(file, number, _function_id(other, (number + 1 + step) % FUNCTIONS_PER_FILE), shift))
        for number in range(first, FUNCTIONS_PER_FILE)
        for step, other in enumerate((file, (file * 31 + number * 97 + 1) % files))
    ]


def edit(turn: int, files: int) -> list[Operation]:
    """Makes up the operations of one file edit for a benchmark: even turns add a function, odd turns remove it."""
    file, adding, half = turn // 2 * 7919 % files, turn % 2 == 0, FUNCTIONS_PER_FILE // 2
    helper = _function(file, FUNCTIONS_PER_FILE, 0)
    call = _call(file, half, helper.id, 0)
    shift = 5 if adding else 0
    return [
        *((UpsertNode(helper), UpsertEdge(call)) if adding else (RemoveEdge(call.id), RemoveNode(helper.id))),
        *(UpsertNode(_function(file, number, shift)) for number in range(half, FUNCTIONS_PER_FILE)),
        *scanned_edges(file, files, shift, half),
    ]


def _path(file: int) -> str:
    return f"shop/area{file // 20}/module{file}.py"


def _function_id(file: int, number: int) -> NodeId:
    return node_id(Kind.FUNCTION, f"{_path(file)}#handle_{number}")


def _function(file: int, number: int, shift: int) -> Node:
    path, evidence = _path(file), _cite(file, number * 30 + shift + 1, 25)
    module = node_id(Kind.MODULE, path)
    return Node(_function_id(file, number), Kind.FUNCTION, f"handle_{number}", module, path, evidence)


def _call(file: int, number: int, target: NodeId, shift: int) -> Edge:
    source = _function_id(file, number)
    evidence = _cite(file, number * 30 + shift + 4, 1)
    return Edge(edge_id(source, Relation.CALLS, target), source, target, Relation.CALLS, evidence)


def _cite(file: int, line: int, length: int) -> tuple[Evidence, ...]:
    return (Evidence(_path(file), line, line + length - 1, f"{file:08x}{line:08x}"),)
