"""What a language gives Graphlin: a walker that makes facts, and a resolver that says what their names mean."""

from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Any

import tree_sitter
from attrs import frozen

from graphlin.core.extract.parsing import parse
from graphlin.core.extract.walker import Walker
from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.readers import Reader
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.project import ProjectFacts, ProjectView
from graphlin.core.link.resolver import Resolver


@frozen
class Frontend:
    """The code that handles one language: its grammar, its walker and its resolver."""

    grammar: Callable[[str], tree_sitter.Language]
    """Gives the tree-sitter grammar for a file's path."""
    walker: type[Walker]
    resolver: type[Resolver]
    braces: bool = True
    prepare: Callable[[str, bytes], bytes] = lambda path, source: source
    """Blanks what the grammar should not see. Every offset and line must stay where it was."""
    simplify: Callable[[bytes], bytes] = bytes
    """Blanks syntax that is newer than the grammar. It is tried only on a file that does not parse."""
    may_set_paths: Callable[[str, bytes], object] = lambda path, source: False
    """Tells cheaply whether a source file may change where imports lead, as by adding to `sys.path`."""
    set_paths: Callable[[Evaluator, FileFacts], tuple[tuple[str, str], ...]] = lambda evaluator, file: ()
    """Gives the index entries for such changes."""

    def facts(self, path: str, source: bytes, root: tree_sitter.Node, blank: FileFacts) -> FileFacts:
        """Walk a file's tree into facts."""
        facts = self.walker(path, source).facts(root, blank)
        if self.may_set_paths(path, source):
            # Facts depend on no other file, so the evaluator is given an empty project.
            evaluator = Evaluator(ProjectView(ProjectFacts("")), {facts.language or "": self.resolver})
            with evaluator.budget(facts):
                if entries := self.set_paths(evaluator, facts):
                    # With settings, the entries' values are cut from the cache as the file's strings are.
                    facts.provides, facts.settings = facts.provides + entries, facts.settings | {"paths": None}
            evaluator.release()
        return facts

    def parse(self, path: str, source: bytes) -> tuple[tree_sitter.Node, tuple[int, ...]]:
        """Parse a file, and give the tree's root and the lines that did not parse."""
        return parse(self.grammar(path), self.prepare(path, source), self.braces, self.simplify)


@frozen
class Language:
    """A language as it is known before any file is parsed: its suffixes, and the readers of its manifests."""

    package: str
    """The package whose `frontend` module holds `FRONTEND`. Importing all six takes 60 ms, so each is put off."""
    suffixes: Mapping[str, str]
    """The language's name, as users see it, for each file suffix."""
    readers: tuple[Reader[Any], ...] = ()
    provides: Callable[[str], tuple[tuple[str, str], ...]] = lambda path: ()
    """Gives the index entries that follow from a path alone, and so hold even for files that are skipped."""
    is_other_format: Callable[[str, bytes], bool] = lambda path, start: False
    """Tells, by its first bytes, a file that only shares the language's suffix."""

    @cached_property
    def frontend(self) -> Frontend:
        frontend: Frontend = import_module(f"{self.package}.frontend").FRONTEND
        return frontend

    def resolver(self, evaluator: Evaluator) -> Resolver:
        return self.frontend.resolver(evaluator)
