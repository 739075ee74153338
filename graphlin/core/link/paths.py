"""Works out the file paths and module names that code builds, as in `path.join(__dirname, "worker.js")`.

A path that starts from a file's own place begins with `ROOT`. A `*` stands for a part that is not known.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, product, zip_longest
from posixpath import dirname, normpath
from typing import TYPE_CHECKING

from graphlin.core.facts.expressions import Either, Expression, Items, Record, Spread, Template, Text
from graphlin.core.facts.file import TEST_KINDS, FileFacts
from graphlin.core.facts.origin import kind_by_name
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.nodes import is_module
from graphlin.core.link.resolver import PathStep
from graphlin.core.link.values import Foreign, Literal, Module, Site, Value, Values

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator
    from graphlin.core.link.project import ProjectView

ROOT = "/<project>"
PATHS = Limit(1_000, "possible values of one path")
PATH_STEPS = Limit(50, "steps in building one path")
WILDCARDS = Limit(6, "wildcards in one pattern of files")
_WILDCARD = re.compile(r"(\*\*/|\*+|\{[^{}]*\})")


class PathReader:
    """Turns values into the paths or names that they may be, by the `path_steps` of one language's resolver."""

    def __init__(self, evaluator: Evaluator, language: str | None) -> None:
        self._evaluator = evaluator
        self._resolver = evaluator.resolver(language)
        self._known: dict[Value, Sequence[str]] = {}

    def of(self, values: Values, depth: int = 0) -> Sequence[str]:
        """The paths that some values may be. A list stands for its items."""
        for value in values:
            if value not in self._known and PATH_STEPS.allows(depth):
                self._known[value] = ()  # For a path that is built from itself.
                self._known[value] = PATHS.cut(self._of(value, depth + 1))
                self._evaluator.spend(len(self._known[value]))
        return PATHS.cut(dict.fromkeys(each for value in values for each in self._known.get(value, ())))

    def argument(self, site: Site, position: int, keyword: str | None = None) -> Sequence[str]:
        return self.of(self._evaluator.calls.argument(site, position, keyword))

    def _of(self, value: Value, depth: int) -> Iterable[str]:
        if type(value) is Foreign:
            return self._of_foreign(value, depth)
        if type(value) is not Literal:
            return ()
        expression = value.expression
        if type(expression) is Text:
            return () if expression.value is None else (expression.value,)
        if type(expression) is Items:
            return self.of(containers.items(self._evaluator, self._resolver, value), depth)
        if type(expression) is not Template:
            return ()
        holes = (self._evaluator.evaluate(value.file, each, value.frame) for each in expression.holes)
        fillings = product(*(self.of(each, depth) or ("*",) for each in holes))
        return ("".join(chain(*zip(expression.pieces, (*each, ""), strict=True))) for each in fillings)

    def _of_foreign(self, value: Foreign, depth: int) -> Iterable[str]:
        """Apply the step that a function, such as `os.path.join()`, or a member, such as `.parent`, stands for."""
        steps, site, via = self._resolver.path_steps, value.site, value.via
        operands: list[Values] = []
        if (step := steps.get(value.name)) is None:
            step = steps.get(f".{value.name.rpartition('.')[2]}")
            for _ in range(value.name.endswith("[]") + value.name.endswith(("()", "()[]"))):  # Back to the receiver.
                site, via = (via.site or site, via.via) if type(via) is Foreign else (site, None)
            operands = [(via,) if via else ()]
        if step is None or (site is None and value.name.endswith("()")):  # Such as a value of the type `str`.
            return ()
        if step in (PathStep.FILE, PathStep.FOLDER):
            home = via.via if type(via) is Foreign else via
            paths = [f"{ROOT}/{home.file.path}"] if type(home) is Module else []
            return paths if step is PathStep.FILE else map(dirname, paths)
        if site is not None:
            laid = containers.laid_out(self._evaluator, Literal(site.file, Items(site.call.arguments), site.frame))
            operands += [()] if laid is None else [self._evaluator.evaluate(*each) for each in laid]
        index = containers.constant(value.arguments[0]) if value.arguments else None
        choices = product(*(self.of(each, depth) or ("*",) for each in operands))
        return (_applied(step, each or (".",), index if isinstance(index, int) else None) for each in choices)


def _applied(step: PathStep, operands: Sequence[str], index: int | None) -> str:
    first, *rest = operands
    match step:
        case PathStep.SAME:
            return first
        case PathStep.JOIN:
            return _joined(operands)
        case PathStep.PARENT:
            return normpath(first + "/.." * (1 + (index or 0)))
        case PathStep.BESIDE if rest:
            return _joined([dirname(first), rest[0]])
        case PathStep.URL if rest and rest[0].startswith(ROOT) and ":" not in first and first[:1] not in "/*":
            return _joined([dirname(rest[0]), first]) + "/" * first.endswith(".")
        case PathStep.PART if rest and rest[0] and index in (0, 1, 2):
            before, _, after = first.rpartition(rest[0])
            return after if index else before
    return "*"


def _joined(parts: Sequence[str]) -> str:
    start = max((at for at, each in enumerate(parts) if each.startswith(ROOT)), default=0)
    return "/".join(filter(None, parts[start:]))


def from_root(path: str) -> str | None:
    """A path as it is within the project, or None unless it starts with `ROOT` and stays below it."""
    inner = f"{normpath(path)}/"
    return inner[len(ROOT) + 1 : -1] if inner.startswith(f"{ROOT}/") else None


def modules_matching(project: ProjectView, pattern: str) -> list[FileFacts]:
    """Find the modules whose paths fit a pattern, which may have `*`, `**/` and `{a,b}`.

    A test fits only a pattern that names it outright, or that has a test's name itself.
    """
    fixed, *rest = _WILDCARD.split(pattern)
    if not WILDCARDS.allows(len(rest) // 2):
        return []
    paths = filter(_compiled(pattern).fullmatch, project.paths_below(fixed.rpartition("/")[0]))
    if "*" in pattern and kind_by_name(pattern) not in TEST_KINDS:
        paths = filter(lambda path: kind_by_name(path) not in TEST_KINDS, paths)
    return [file for path in paths if (file := project.file(path)) and is_module(file)]


@lru_cache(256)
def _compiled(pattern: str) -> re.Pattern[str]:
    first, *rest = _WILDCARD.split(f"{pattern}/*" if pattern.endswith("**") else pattern)
    regex, wildcards = re.escape(first), rest[::2]
    for wildcard, text, following in zip_longest(wildcards, map(re.escape, rest[1::2]), wildcards[1:]):
        if wildcard.startswith("{"):
            regex += f"(?:{'|'.join(map(re.escape, dict.fromkeys(wildcard[1:-1].split(','))))}){text}"
        elif wildcard == "**/":
            regex += f"(?:[^/]+/)*{text}"
        else:  # An atomic group keeps a name with many stars from taking very long.
            regex += f"(?>[^/]*?{text})" if following == "*" else f"[^/]*{text}"
    return re.compile(regex)


def parts_within(expressions: Iterable[Expression | None]) -> Iterator[Expression]:
    """Some expressions, and all that is written inside those which are lists, records or choices."""
    pending = list(expressions)
    for each in filter(None, pending):
        yield each
        if type(each) is Record:
            pending += (*each.values, *each.bases)
        elif type(each) is Items:
            pending += each.items
        elif type(each) is Either:
            pending += each.options
        elif type(each) is Spread:
            pending.append(each.base)
