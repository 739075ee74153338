"""One file as the recognisers see it: its calls resolved, and ways to read their arguments."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Generic

from attrs import frozen

from graphlin.core.extract.facts import CallKind, FileFacts
from graphlin.core.extract.origin import is_inline_test
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import cite, code_id
from graphlin.core.link.reach import Reached, entered, inner_site
from graphlin.core.link.values import Foreign, Function, Site, Values
from graphlin.core.system.phrases import Phrase, Phrases
from graphlin.core.system.rules import Argument, R, RuleTable
from graphlin.core.system.texts import Texts
from graphlin.model.graph import Evidence
from graphlin.model.ids import NodeId

MAX_WRAPPERS = 3
MAX_INNER_CALLS = 200


@frozen
class Spot:
    """Where a finding was made: the function or module that acts, and the lines that show it."""

    path: str
    owner: NodeId
    evidence: tuple[Evidence, ...]


@frozen
class Program:
    """A finding of any aspect: this code starts a server or a worker, so its project is a service and no library."""

    spot: Spot
    technology: str


@frozen
class Task:
    """A finding of any aspect: a worker runs this function. Other services import it only to send it."""

    function: NodeId


@frozen
class Bound:
    """A finding of any aspect: where the deployment does not set this key, code gives it this value."""

    spot: Spot
    key: str
    phrase: Phrase


@frozen
class Match(Generic[R]):
    rule: R
    site: Site
    callee: Foreign


class Scene:
    def __init__(
        self, evaluator: Evaluator, file: FileFacts, reached: Sequence[Reached], packages: frozenset[str]
    ) -> None:
        self.evaluator = evaluator
        self.file = file
        self.reached = [each for each in reached if not is_inline_test(file, each[0].call.owner)]
        """The file's calls, decorators and annotations, each with its callees."""
        self.packages = packages
        """The third parties that the file imports."""
        self.texts = Texts(evaluator)

    def matches(self, table: RuleTable[R]) -> Iterator[Match[R]]:
        """The file's own calls that the table knows."""
        for name in sorted(self._foreign_calls.keys() & table.by_name.keys()):
            for site, callee in self._foreign_calls[name]:
                if rule := table.match(callee.name):
                    yield Match(rule, site, callee)

    def named(self, names: Iterable[str]) -> Iterator[Reached]:
        """The file's own calls that are written with one of these last names, resolved or not."""
        for name in sorted(self._calls.keys() & names):
            yield from self._calls[name]

    def helpers(self, pattern: str) -> Iterator[Reached]:
        """Its calls to those of the project's functions whose names hold the pattern."""
        search = _searcher(pattern)
        for name in filter(search, self._function_names):
            yield from (each for each in self._calls[name] if each[1] and type(each[1][0]) is Function)

    def matches_within(self, site: Site, callees: Values, table: RuleTable[R]) -> Iterator[Match[R]]:
        """The known calls that the project's own wrapper makes with this call's arguments."""
        for inner, found in self.within(site, callees, table.by_name):
            for callee in found:
                if type(callee) is Foreign and (rule := table.match(callee.name)):
                    yield Match(rule, inner, callee)
                    break

    def within(self, site: Site, callees: Values, names: Container[str]) -> Iterator[Reached]:
        """Calls of these names that this call's arguments reach. It is costly, so ask only of likely calls."""
        evaluator = self.evaluator
        pending = [(site, callees, 1)]
        for outer, outer_callees, depth in pending:
            for function in (each for callee in outer_callees for each in entered(evaluator, callee, outer)):
                definition = function.definition
                evaluator.project.read(function.file, "flows", definition.key)
                reach = {index for each in definition.parameters for index in (*each.called_in, *each.passed_in)}
                for index in sorted(reach):
                    inner = inner_site(evaluator, function, evaluator.calls.frame(function, outer), index)
                    goes_on = depth < MAX_WRAPPERS and len(pending) < MAX_INNER_CALLS
                    if inner.call.kind <= CallKind.NEW and (goes_on or inner.call.name in names):
                        found = evaluator.calls.callees(inner)
                        if inner.call.name in names:
                            yield inner, found
                        if goes_on:
                            pending.append((inner, found, depth + 1))

    def argument(self, site: Site, wanted: Argument) -> Values:
        return self.texts.argument(site, wanted)

    def phrases(self, site: Site, wanted: Argument) -> Phrases:
        return self.texts.of(self.texts.argument(site, wanted))

    def cite(self, file: FileFacts, start: int, end: int) -> Evidence:
        self.evaluator.project.read_whole(file)
        return cite(file, start, end)

    def spot(self, site: Site, *also: Site) -> Spot:
        """The first site's owner acts; the others, such as a wrapper's own call, add their lines."""
        evidence = (self.cite(each.file, each.call.start_line, each.call.end_line) for each in (site, *also))
        return Spot(site.file.path, code_id(site.file, site.call.owner), tuple(dict.fromkeys(evidence)))

    def spot_of(self, definition: int) -> Spot:
        """The first line of one of the file's definitions."""
        file, line = self.file, self.file.definitions[definition].start_line
        return Spot(file.path, code_id(file, definition), (self.cite(file, line, line),))

    @cached_property
    def _calls(self) -> dict[str, list[Reached]]:
        by_name: dict[str, list[Reached]] = {}
        for each in self.reached:
            by_name.setdefault(each[0].call.name, []).append(each)
        return by_name

    @cached_property
    def _function_names(self) -> list[str]:
        return sorted({site.call.name for site, callees in self.reached if callees and type(callees[0]) is Function})

    @cached_property
    def _foreign_calls(self) -> dict[str, list[tuple[Site, Foreign]]]:
        by_name: dict[str, list[tuple[Site, Foreign]]] = {}
        for site, callees in self.reached:
            for callee in callees:
                if type(callee) is Foreign:
                    by_name.setdefault(callee.name.rpartition(".")[2], []).append((site, callee))
        return by_name


@cache
def _searcher(pattern: str) -> Callable[[str], object]:
    return lru_cache(maxsize=1 << 14)(re.compile(pattern, re.IGNORECASE).search)
