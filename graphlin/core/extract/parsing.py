"""Parses source so that a syntax error costs only the lines that hold it.

Tree-sitter recovers well from a stray token, but after an unclosed bracket it can swallow the rest of a file or put
definitions under the wrong parent. So a missing bracket is supplied, other lines at fault are blanked, and the file
is parsed again.
"""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import islice
from math import inf

from tree_sitter import Language, Node, Parser, Point, Tree

from graphlin.core.extract.braces import indent_of, unclosed_block, unclosed_brackets
from graphlin.core.limits import note_limit
from graphlin.model.coverage import WORK_LIMIT

MAX_REPAIRS = 8
MAX_CLOSED = 4
MAX_LEFT_OPEN = 500
MAX_SUSPECTS = 14
MAX_REPARSED_BYTES = 6_000_000
_REPARSED_BYTES_A_BYTE = 200
_LEAST_SIZE = 2_000
_CHUNK_BYTES = 256
_READS_A_CHUNK = 100
_MOST_READS_FOR_COMMENTS = 3_000_000
_BYTES_A_LOOSE_TOKEN = 400
"""Recovering from errors is slow: a token that fits nowhere counts as this much sound code."""
MAX_STATEMENT_LINES = 40
_ENDINGS = (b"}", b"};", b"},", b"});")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_OPENERS, _CLOSERS = b"([{", b")]}"

Insertion = tuple[int, int, int]
"""A row, a column and a length."""


class _BoundedParser:
    """A parser that stops once it has read a text too often, since a grammar's backtracking can be quadratic."""

    def __init__(self, grammar: Language) -> None:
        self._parser = Parser(grammar)
        self.is_spent = False

    def parse(self, source: bytes) -> Tree:
        chunks = (len(source) + _LEAST_SIZE) // _CHUNK_BYTES
        # In sound code too, some grammars look ahead from each comment to the end of its run.
        for_comments = min(chunks * (source.count(b"#") + source.count(b"//")), _MOST_READS_FOR_COMMENTS)
        reads_left: float = _READS_A_CHUNK * chunks + for_comments

        def read(offset: int, point: Point) -> bytes:
            nonlocal reads_left
            reads_left -= 1
            return source[offset : offset + _CHUNK_BYTES] if reads_left >= 0 else b""

        tree = self._parser.parse(read)
        if reads_left < 0:
            self.is_spent = True
            note_limit(WORK_LIMIT)
        reads_left = inf  # A node's text is read in the same way.
        return tree


def blanked(text: bytes) -> bytes:
    return text.translate(_BLANK)


def blanking(*patterns: bytes) -> Callable[[bytes], bytes]:
    """Make a function that hides syntax from the parser, by putting spaces over each pattern's captured group."""

    def blank(found: re.Match[bytes]) -> bytes:
        return (
            found.string[found.start() : found.start(1)] + blanked(found[1]) + found.string[found.end(1) : found.end()]
        )

    return lambda source: reduce(lambda text, pattern: re.sub(pattern, blank, text), patterns, source)


def parse(
    grammar: Language, source: bytes, braces: bool, simplify: Callable[[bytes], bytes]
) -> tuple[Node, tuple[int, ...]]:
    """Give the syntax tree's root and the lines that did not parse. `braces` says whether they delimit blocks."""
    parser, source = _BoundedParser(grammar), source.replace(b"\0", b"\1")  # Grammars end at a NUL.
    tree = parser.parse(source)
    if tree.root_node.has_error and (simpler := simplify(source)) != source:
        source, tree = simpler, parser.parse(simpler)
    if not tree.root_node.has_error:
        return tree.root_node, ()
    lines = source.split(b"\n")
    budget = 0 if parser.is_spent else _affordable_parses(tree.root_node, len(source))
    if abs(_left_open(source)) > MAX_LEFT_OPEN:  # Such text is slow to parse, and past mending.
        budget = min(budget, len(_ENDINGS) + 2)
    inserted: list[Insertion] = []
    damaged: set[int] = set()
    if budget > 3 * MAX_CLOSED and (mended := _mend_bracket(parser, tree, lines, braces)):
        tree, lines, row, inserted = mended
        damaged.add(row)
    while braces and len(inserted) < MAX_CLOSED and budget > 0 and (block := unclosed_block(tree.root_node, lines)):
        budget -= len(_ENDINGS)
        row, end = block
        tree, trial = _close(parser, tree, lines, end)
        if trial is lines:
            break
        inserted.append((end, 0, sum(map(len, trial)) - sum(map(len, lines)) + len(trial) - len(lines)))
        lines = trial
        damaged.add(row)
    tree, rows = _blank_errors(parser, tree, lines, braces, budget)
    damaged |= rows | {error.start_point[0] for error in _errors(tree.root_node)}
    for insertion in reversed(inserted):
        lines = _take_back(tree, lines, *insertion)
    return tree.root_node, tuple(min(row + 1, len(lines)) for row in sorted(damaged or {0}))


def _affordable_parses(root: Node, size: int) -> int:
    """How often a broken file may be parsed again in search of a repair. Text that is hardly code gets no tries."""
    loose = sum(error.child_count for error in _errors(root))
    return min(MAX_REPARSED_BYTES, _REPARSED_BYTES_A_BYTE * (size + _LEAST_SIZE)) // (
        size + _BYTES_A_LOOSE_TOKEN * loose
    )


def _mend_bracket(
    parser: _BoundedParser, tree: Tree, lines: list[bytes], braces: bool
) -> tuple[Tree, list[bytes], int, list[Insertion]] | None:
    """Mends a file whose one fault is an unclosed `(` or `[`. Gives the row at fault too."""
    if braces and all(error.is_missing and error.type in ")]" for error in _errors(tree.root_node)):
        return None  # The parser has supplied the bracket itself.
    for row, column in islice(unclosed_brackets(tree.root_node, lines), MAX_CLOSED):
        for changed, line, inserted in _bracket_trials(lines, row, column, braces):
            trial = [*lines[:changed], line, *lines[changed + 1 :]]
            trial_tree = parser.parse(b"\n".join(trial))
            if not trial_tree.root_node.has_error:
                return trial_tree, trial, row, inserted
    return None


def _bracket_trials(
    lines: list[bytes], row: int, column: int, braces: bool
) -> Iterator[tuple[int, bytes, list[Insertion]]]:
    """Edits that may mend an unclosed bracket: close it in a block's header, blank its line, or blank it alone."""
    opening = lines[row]
    closer = b")" if opening[column] == ord("(") else b"]"
    for at, line in enumerate(lines[row : row + MAX_STATEMENT_LINES], row):
        if (code := line.rstrip()).endswith(b"{" if braces else b":"):
            yield at, code[:-1] + closer + line[len(code) - 1 :], [(at, len(code) - 1, 1)]
            break
    yield row, _blank([opening], braces)[0], []
    yield row, opening[:column] + b" " + opening[column + 1 :], []


def _close(parser: _BoundedParser, tree: Tree, lines: list[bytes], end: int) -> tuple[Tree, list[bytes]]:
    """Try to repair an unclosed block by inserting `}` at row `end`, and keep the parse with fewer errors."""
    best = (_damage(tree.root_node, lines), tree, lines)
    for ending in _ENDINGS:
        trial = [*lines[:end], ending + b"".join(lines[end : end + 1]), *lines[end + 1 :]]
        trial_tree = parser.parse(b"\n".join(trial))
        if (damage := _damage(trial_tree.root_node, trial)) < best[0]:
            best = (damage, trial_tree, trial)
        if not damage:
            break
    return best[1:]


def _take_back(tree: Tree, lines: list[bytes], row: int, column: int, length: int) -> list[bytes]:
    """Undo the insertion of a repair's text but keep the repaired tree, so its offsets match the real file."""
    start = sum(map(len, lines[:row])) + row + column
    if length > len(lines[row]):  # The row itself was added, after the file's last.
        point = (row - 1, len(lines[row - 1]))
        tree.edit(start - 1, start - 1 + length, start - 1, point, (row, length - 1), point)
        return lines[:row]
    tree.edit(start, start + length, start, (row, column), (row, column + length), (row, column))
    return [*lines[:row], lines[row][:column] + lines[row][column + length :], *lines[row + 1 :]]


def _blank_errors(
    parser: _BoundedParser, tree: Tree, lines: list[bytes], braces: bool, budget: int
) -> tuple[Tree, set[int]]:
    emptied: set[int] = set()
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
        emptied.update(rows)
    return tree, emptied


def _errors(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        if node.is_error or node.is_missing or (node.has_error and not broken):
            yield node
        pending.extend(reversed(broken))


def _damage(root: Node, lines: list[bytes]) -> int:
    """Score a tree's syntax errors by the lines that they span. An open bracket misleads the parser, so counts more."""
    spans = [(error.start_point[0], error.end_point[0]) for error in _errors(root)]
    is_open = {row: _is_unbalanced(lines[row]) for row in {first for first, _ in spans}}
    return sum(1 + last - first + 3 * is_open[first] for first, last in spans)


def _suspects(root: Node, lines: list[bytes], braces: bool) -> Iterator[range]:
    """The runs of rows whose removal may mend the first syntax errors, likeliest first."""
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
    """The rows of the block that starts at `row`, judged by indentation, with its closing bracket."""
    indent = indent_of(lines[row])
    end = row + 1
    while end < len(lines) and (not lines[end].strip() or indent_of(lines[end]) > indent):
        end += 1
    closes = end < len(lines) and indent_of(lines[end]) == indent and lines[end].lstrip()[:1] in _CLOSERS
    return range(row, end + closes)


def _is_unbalanced(line: bytes) -> bool:
    return _left_open(line.rstrip().removesuffix(b"{")) != 0


def _left_open(code: bytes) -> int:
    return sum(map(code.count, _OPENERS)) - sum(map(code.count, _CLOSERS))


def _blank(lines: list[bytes], braces: bool) -> list[bytes]:
    """Hide broken lines from the parser under spaces. Without braces a `0` is left, as a block needs a statement."""
    blank = [b" " * len(line) for line in lines]
    if not braces and lines[0].strip():
        blank[0] = (lines[0][: indent_of(lines[0])] + b"0").ljust(len(lines[0]))
    return blank
