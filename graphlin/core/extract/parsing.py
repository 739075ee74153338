"""Parses source so that a syntax error costs only the lines that hold it.

Tree-sitter recovers well from a stray token, but after an unclosed bracket it can swallow the rest of a file or put
definitions under the wrong parent. So the lines at fault are blanked and the file is parsed again.
"""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Language, Node, Parser

MAX_REPAIRS = 8
MAX_SUSPECTS = 14
MAX_REPARSED_BYTES = 6_000_000
MAX_REPORTED_LINES = 50
MAX_STATEMENT_LINES = 40
_OPENERS, _CLOSERS = b"([{", b")]}"


def parse(grammar: Language, source: bytes, braces: bool) -> tuple[Node, tuple[int, ...]]:
    """The tree's root, and the lines that did not parse. `braces` says that blocks are delimited by them."""
    parser = Parser(grammar)
    root = parser.parse(source).root_node
    if not root.has_error:
        return root, ()
    lines = source.split(b"\n")
    blanked: set[int] = set()
    budget = MAX_REPARSED_BYTES // len(source)
    for _ in range(MAX_REPAIRS):
        best = (_damage(root, lines), root, lines, range(0))
        for rows in islice(_suspects(root, lines, braces), min(MAX_SUSPECTS, max(budget, 0))):
            budget -= 1
            trial = [*lines[: rows.start], *_blank(lines[rows.start : rows.stop], braces), *lines[rows.stop :]]
            trial_root = parser.parse(b"\n".join(trial)).root_node
            if (damage := _damage(trial_root, trial)) < best[0]:
                best = (damage, trial_root, trial, rows)
            if not damage:
                break
        if not best[3]:
            break
        _, root, lines, rows = best
        blanked.update(rows)
    damaged = blanked | {error.start_point[0] for error in _errors(root)}
    return root, tuple(row + 1 for row in sorted(damaged or {0})[:MAX_REPORTED_LINES])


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
    indent = _indent(lines[row])
    end = row + 1
    while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > indent):
        end += 1
    closes = end < len(lines) and _indent(lines[end]) == indent and lines[end].lstrip()[:1] in _CLOSERS
    return range(row, end + closes)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _is_unbalanced(line: bytes) -> bool:
    code = line.rstrip().removesuffix(b"{")
    return sum(map(code.count, _OPENERS)) != sum(map(code.count, _CLOSERS))


def _blank(lines: list[bytes], braces: bool) -> list[bytes]:
    """Spaces of the same length, so that offsets hold. An indented block keeps a statement, as it must have one."""
    blank = [b" " * len(line) for line in lines]
    if not braces and lines[0].strip():
        blank[0] = (lines[0][: _indent(lines[0])] + b"0").ljust(len(lines[0]))
    return blank
