"""Writes the commented `graphlin.toml` that `graphlin init` proposes."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from graphlin.core.govern.layering import Layering, OneWay
from graphlin.core.govern.unread import UnreadFile, WhyUnread
from graphlin.core.render.phrases import counted

_WIDTH = 110
_TEST_FOLDER = re.compile(r"(?:^|/)(tests?|__tests__|spec|e2e)/")
_TEST_FILE = re.compile(r"(?:[._](?:test|spec|stories)|Tests?)\.\w+\Z|(?<=/)(test_)(?=[^/]*\.py\Z)")
_TEST_COMMANDS = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    "pom.xml": "mvn test",
    "build.gradle": "gradle test",
    "manage.py": "python manage.py test",
    "pyproject.toml": "pytest -q",
    "package.json": "npm test",
}


def proposal_text(layering: Layering, cycles: int, unread: Sequence[UnreadFile], files: Collection[str]) -> str:
    """`unread` are the files in which the rules cannot be checked, and `files` all that the scan knows."""
    sections = [
        ["# Rules for `graphlin check`, proposed from what the code does today. Keep those that you mean to keep."],
        _layers(layering),
        *(_near_order(*each) for each in layering.near_orders),
        _allowed(unread),
        *map(_forbid, sorted(layering.one_ways, key=lambda each: each.exceptions)),
        _exempt(layering.reaching_tests),
        _audit(cycles),
        _checks(files),
    ]
    return "\n\n".join(text for lines in sections if (text := "\n".join(lines))) + "\n"


def _layers(layering: Layering) -> Iterator[str]:
    yield "# Top first. No layer may depend on one above it. Imports of types and network requests do not count."
    if not layering.stacks:
        yield "# The code keeps no such order yet."
        yield from () if layering.near_orders else ['# layers = ["path:app/api", "path:app/domain"]']
        return
    yield "layers = ["
    for number, stack in enumerate(layering.stacks):
        yield from ["", "    # These are independent of the layers above."] if number else ()
        yield from (f"    {line}" for layer in stack for line in f"{_selectors(layer)},".split("\n"))
    yield "]"


def _near_order(order: Sequence[str], exceptions: int) -> Iterator[str]:
    yield f"# These depend on each other, but nearly keep this order, with {counted(exceptions, 'exception')}."
    yield "# Once those are mended, it can take the place of the one layer that they share."
    yield from (f"# {line}" for line in f"layers = {_selectors(order)}".split("\n"))


def _allowed(unread: Sequence[UnreadFile]) -> Iterator[str]:
    def pattern(file: UnreadFile) -> str:
        suffix = file.is_code and file.why is WhyUnread.UNSUPPORTED and re.search(r"\.\w+\Z", file.path)
        return f"*{suffix[0]}" if suffix else _literal(file.path)

    if unread:
        yield "# Graphlin cannot read these files whole, so they go unchecked. `graphlin scan --gaps` says why."
        yield f"allow_unread = {_listed(map(pattern, unread))}"


def _forbid(rule: OneWay) -> Iterator[str]:
    lines = f"[[forbid]]\nfrom = {_selectors([rule.lower])}\nto = {_selectors(rule.uppers)}".split("\n")
    lines.append('ignore_edges = ["types", "network"]')
    if rule.exceptions:
        yield f"# This nearly holds: it has {counted(rule.exceptions, 'exception')}."
        yield from (f"# {line}" for line in lines)
    else:
        yield from (*lines, 'reason = "The dependency goes the other way"')


def _exempt(tests: Sequence[str]) -> Iterator[str]:
    def pattern(path: str) -> str:
        if folder := _TEST_FOLDER.search(path):
            return f"**/{folder[1]}/**"
        name = _TEST_FILE.search(path)
        return path if name is None else "**/test_*.py" if name[1] else f"**/*{name[0]}"

    if tests:
        yield f'[[exempt]]\nfrom = {_selectors(sorted({*map(pattern, tests)}))}\nto = "path:**"'
        yield 'reason = "Tests may use any layer"'


def _audit(cycles: int) -> Iterator[str]:
    yield "[audit]"
    if cycles:
        yield f"# Files import each other in {counted(cycles, 'cycle')}, which `graphlin check` warns of."
    yield f'{"# " * bool(cycles)}cycles = "error"'


def _checks(files: Collection[str]) -> Iterator[str]:
    command = next((command for file, command in _TEST_COMMANDS.items() if file in files), "make test")
    yield "# What an agent's task must pass before it is approved. The command is a guess."
    yield f"# [checks]\n# tests = {_listed(command.split())}"


def _literal(path: str) -> str:
    """A pattern, as in `.gitignore`, for just this path."""
    escaped = re.sub(r"[\\*?\[\] ]", r"\\\g<0>", path)
    return "/" + "".join(each if each.isprintable() else "?" for each in escaped)


def _selectors(paths: Sequence[str]) -> str:
    return _listed(f"path:{path}" for path in paths) if len(paths) > 1 else _quoted(f"path:{paths[0]}")


def _listed(texts: Iterable[str]) -> str:
    items = list(map(_quoted, dict.fromkeys(texts)))
    line = f"[{', '.join(items)}]"
    return line if len(line) <= _WIDTH else "".join(("[\n", *(f"    {item},\n" for item in items), "]"))


def _quoted(text: str) -> str:
    """A TOML string, which is written as in JSON, apart from the escapes of what cannot be printed."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)
