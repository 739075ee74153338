"""What a language gives Graphlin: a walker that makes facts, and a resolver that says what their names mean."""

from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Any

import tree_sitter
from attrs import frozen

from graphlin.core.extract.parsing import parse
from graphlin.core.extract.walker import Walker
from graphlin.core.facts.readers import Reader
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.resolver import Resolver


def _nothing(path: str) -> tuple[tuple[str, str], ...]:
    return ()


def _as_written(path: str, source: bytes) -> bytes:
    return source


@frozen
class Frontend:
    grammar: Callable[[str], tree_sitter.Language]
    """Takes the path."""
    walker: type[Walker]
    resolver: type[Resolver]
    braces: bool = True
    prepare: Callable[[str, bytes], bytes] = _as_written
    """Blanks what the grammar should not see. Every offset and line must stay where it was."""
    simplify: Callable[[bytes], bytes] = bytes
    """Likewise for syntax newer than the grammar. It is tried only on a file that does not parse."""

    def parse(self, path: str, source: bytes) -> tuple[tree_sitter.Node, tuple[int, ...]]:
        """The tree's root, and the lines that did not parse."""
        return parse(self.grammar(path), self.prepare(path, source), self.braces, self.simplify)


@frozen
class Language:
    package: str
    """Its module `frontend` holds `FRONTEND`, which only a project with such files takes the time to import."""
    suffixes: Mapping[str, str]
    """Each with the language's name as users see it."""
    readers: tuple[Reader[Any], ...] = ()
    provides: Callable[[str], tuple[tuple[str, str], ...]] = _nothing
    """Index entries that follow from the path alone, and so hold for files that are skipped."""

    @cached_property
    def frontend(self) -> Frontend:
        frontend: Frontend = import_module(f"{self.package}.frontend").FRONTEND
        return frontend

    def resolver(self, evaluator: Evaluator) -> Resolver:
        return self.frontend.resolver(evaluator)
