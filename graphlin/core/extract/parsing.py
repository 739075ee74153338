"""Parses source so that a syntax error costs only the lines that hold it.

Tree-sitter recovers well from a stray token, but after an unclosed bracket it can swallow the rest of a file or put
definitions under the wrong parent. So a missing `}` is supplied, other lines at fault are blanked, and the file is
parsed again.
"""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Language, Node, Parser, Tree

from graphlin.core.extract.braces import indent_of, unclosed_block

MAX_REPAIRS = 8
MAX_CLOSED = 4
MAX_SUSPECTS = 14
MAX_REPARSED_BYTES = 6_000_000
MAX_REPORTED_LINES = 50
MAX_STATEMENT_LINES = 40
_ENDINGS = (b"}", b"};", b"},", b"});")
_OPENERS, _CLOSERS = b"([{", b")]}"


def parse(grammar: Language, source: bytes, braces: bool) -> tuple[Node, tuple[int, ...]]:
    """The tree's root, and the lines that did not parse. `braces` says that blocks are delimited by them."""
    parser = Parser(grammar)
    tree = parser.parse(source)
    if not tree.root_node.has_error:
        return tree.root_node, ()
    lines = source.split(b"\n")
    budget = MAX_REPARSED_BYTES // len(source)
    inserted: list[tuple[int, int]] = []
    damaged: set[int] = set()
    while braces and len(inserted) < MAX_CLOSED and budget > 0 and (block := unclosed_block(tree.root_node, lines)):
        budget -= len(_ENDINGS)
        row, end = block
        tree, trial = _close(parser, tree, lines, end)
        if trial is lines:
            break
        inserted.append((end, sum(map(len, trial)) - sum(map(len, lines)) + len(trial) - len(lines)))
        lines = trial
        damaged.add(row)
    tree, blanked = _blank_errors(parser, tree, lines, braces, budget)
    damaged |= blanked | {error.start_point[0] for error in _errors(tree.root_node)}
    for end, length in reversed(inserted):
        lines = _take_back(tree, lines, end, length)
    return tree.root_node, tuple(min(row + 1, len(lines)) for row in sorted(damaged or {0})[:MAX_REPORTED_LINES])


def _close(parser: Parser, tree: Tree, lines: list[bytes], end: int) -> tuple[Tree, list[bytes]]:
    """With a `}` at the start of a row, if that helps."""
    best = (_damage(tree.root_node, lines), tree, lines)
    for ending in _ENDINGS:
        trial = [*lines[:end], ending + b"".join(lines[end : end + 1]), *lines[end + 1 :]]
        trial_tree = parser.parse(b"\n".join(trial))
        if (damage := _damage(trial_tree.root_node, trial)) < best[0]:
            best = (damage, trial_tree, trial)
        if not damage:
            break
    return best[1:]


def _take_back(tree: Tree, lines: list[bytes], row: int, length: int) -> list[bytes]:
    """Shrinks what was inserted to nothing, so that the tree's offsets are the file's again."""
    start = sum(map(len, lines[:row])) + row
    if length > len(lines[row]):  # The row itself was added, after the file's last.
        point = (row - 1, len(lines[row - 1]))
        tree.edit(start - 1, start - 1 + length, start - 1, point, (row, length - 1), point)
        return lines[:row]
    tree.edit(start, start + length, start, (row, 0), (row, length), (row, 0))
    return [*lines[:row], lines[row][length:], *lines[row + 1 :]]


def _blank_errors(parser: Parser, tree: Tree, lines: list[bytes], braces: bool, budget: int) -> tuple[Tree, set[int]]:
    blanked: set[int] = set()
    for _ in range(MAX_REPAIRS):
        root = tree.root_node
        best = (_damage(root, lines), tree, lines, range(0))
        for rows in islice(_suspects(root, lines, braces), min(MAX_SUSPECTS, max(budget, 0))):
            budget -= 1
            trial = [*lines[: rows.start], *_blank(lines[rows.start : rows.stop], braces), *lines[rows.stop :]]
            trial_tree = parser.parse(b"\n".join(trial))
            if (damage := _damage(trial_tree.root_node, trial)) < best[0]:
                best = (damage, trial_tree, trial, rows)
            if not damage:
                break
        if not best[3]:
            break
        _, tree, lines, rows = best
        blanked.update(rows)
    return tree, blanked


def _errors(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        if node.is_error or node.is_missing or (node.has_error and not broken):
            yield node
        pending.extend(reversed(broken))


def _damage(root: Node, lines: list[bytes]) -> int:
    """Errors weigh their lines, and more where a bracket is left open, since that misleads the parser further on."""
    return sum(
        1 + error.end_point[0] - error.start_point[0] + 3 * _is_unbalanced(lines[error.start_point[0]])
        for error in _errors(root)
    )


def _suspects(root: Node, lines: list[bytes], braces: bool) -> Iterator[range]:
    """Runs of rows whose removal may mend the first errors, likeliest first."""
    seen = set()
    for error in islice(_errors(root), MAX_REPAIRS):
        first, last = error.start_point[0], error.end_point[0]
        if first == last and braces and not error.is_missing and not _is_unbalanced(lines[first]):
            continue  # A stray token: the parser's own recovery keeps more than blanking would.
        loose = [child.start_point[0] for child in error.children if not child.is_named][::-1]
        nearby = _rows_opening_around(error)
        rows = [row for row in dict.fromkeys([*loose, *nearby, first]) if _is_unbalanced(lines[row])]
        for row in [*rows[:6], *([first, *loose[:2], last] if first != last else [])]:
            for run in (range(row, row + 1), _indented_run(lines, row)):
                if run not in seen and len(run) <= MAX_STATEMENT_LINES:
                    seen.add(run)
                    yield run


def _rows_opening_around(error: Node) -> list[int]:
    rows: list[int] = []
    node = error.parent
    while node is not None and len(rows) < 4:
        rows.append(node.start_point[0])
        node = node.parent
    return rows


def _indented_run(lines: list[bytes], row: int) -> range:
    """A row, the more deeply indented rows after it, and the bracket that closes them."""
    indent = indent_of(lines[row])
    end = row + 1
    while end < len(lines) and (not lines[end].strip() or indent_of(lines[end]) > indent):
        end += 1
    closes = end < len(lines) and indent_of(lines[end]) == indent and lines[end].lstrip()[:1] in _CLOSERS
    return range(row, end + closes)


def _is_unbalanced(line: bytes) -> bool:
    code = line.rstrip().removesuffix(b"{")
    return sum(map(code.count, _OPENERS)) != sum(map(code.count, _CLOSERS))


def _blank(lines: list[bytes], braces: bool) -> list[bytes]:
    """Spaces of the same length, so that offsets hold. An indented block keeps a statement, as it must have one."""
    blank = [b" " * len(line) for line in lines]
    if not braces and lines[0].strip():
        blank[0] = (lines[0][: indent_of(lines[0])] + b"0").ljust(len(lines[0]))
    return blank
