"""One file as the recognisers see it: its calls, and ways to read their arguments."""

import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from functools import cache, lru_cache
from typing import Generic

from attrs import frozen

from graphlin.core.facts.file import CallKind, FileFacts
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import code_id
from graphlin.core.link.reach import Reached, entered, inner_site
from graphlin.core.link.values import Foreign, Site, Value, Values
from graphlin.core.system.outline import outline_of
from graphlin.core.system.packs.calls import ArgumentPlace, R, RuleTable
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.core.system.strings import PartialString, PartialStrings
from graphlin.core.system.texts import StringReader
from graphlin.model.graph import Evidence
from graphlin.model.ids import NodeId

MAX_WRAPPERS = 3
MAX_INNER_CALLS = 200
FIRST = ArgumentPlace(0)


@frozen
class Origin:
    """Where a finding was made: the function or module that acts, and the lines that show it."""

    path: str
    owner: NodeId
    evidence: tuple[Evidence, ...]


@frozen
class ProgramStart:
    """A finding that this code starts a server or a worker, so its project is a service and no library."""

    origin: Origin
    technology: str


@frozen
class WorkerTask:
    """A finding that a worker runs this function, so that other services import it only to send it to the queue."""

    function: NodeId


@frozen
class SettingInCode:
    """A finding that code gives a setting this value, which holds unless the deployment sets it."""

    origin: Origin
    key: str
    string: PartialString


@frozen
class RuleMatch(Generic[R]):
    """A call, with the library function that it reaches and the rule that matches it."""

    rule: R
    site: Site
    callee: Foreign


class FileContext:
    """The file being linked, with its resolved calls and the rules for its language. Each recogniser is given one."""

    def __init__(
        self,
        evaluator: Evaluator,
        file: FileFacts,
        callees: Mapping[int, Values],
        packages: frozenset[str],
        rules: RuleSet,
    ) -> None:
        self.evaluator = evaluator
        self.rules = rules.for_language(file.language)
        self.resolver = evaluator.resolver(file.language)
        self.file = file
        self.outline = outline_of(file, callees)
        self.packages = packages
        """The libraries that the file imports."""
        self.texts = StringReader(evaluator, self.rules)
        self._callees = {file.calls[index]: values for index, values in callees.items()}

    def sites(self, indices: Collection[int]) -> list[Site]:
        """The file's calls at these indices, less those that the language implies and those in inline tests."""
        if not indices:
            return []
        file = self.file
        calls = map(file.calls.__getitem__, indices)
        return [
            Site(file, call)
            for call in calls
            if call.kind != CallKind.IMPLICIT and not is_inline_test(file, call.owner)
        ]

    def callees(self, site: Site) -> Values:
        """What one of the file's own calls reaches."""
        return self._callees[site.call]

    def every_call(self) -> list[Reached]:
        """All of the file's calls with their callees. It is costly, so ask only after a cheaper sign."""
        return [(site, self.callees(site)) for site in self.sites(range(len(self.file.calls)))]

    def matches(self, table: RuleTable[R]) -> list[RuleMatch[R]]:
        """The file's own calls that a rule in the table matches."""
        foreign = self.outline.foreign
        if foreign.keys().isdisjoint(table.by_name.keys()):
            return []
        return [
            RuleMatch(rule, site, callee)
            for name in sorted(foreign.keys() & table.by_name.keys())
            for site in self.sites(dict.fromkeys(index for index, whole in foreign[name] if table.match(whole)))
            for callee in self.callees(site)
            if type(callee) is Foreign and callee.name.rpartition(".")[2] == name and (rule := table.match(callee.name))
        ]

    def matching(self, kind: type[R]) -> list[RuleMatch[R]]:
        """The file's own calls that a rule of this kind matches."""
        return self.matches(self.rules.table(kind))

    def annotated(self, kind: type[R]) -> dict[int, list[RuleMatch[R]]]:
        """The annotations and decorators that a rule of this kind matches, by the definition that bears them."""
        file, found = self.file, {match.site.call: match for match in self.matching(kind)}
        return {
            index: own
            for index, definition in enumerate(file.definitions if found else ())
            if (own := [found[call] for each in definition.decorators if (call := file.calls[each]) in found])
        }

    def made_by(self, value: Value, kind: type[R]) -> RuleMatch[R] | None:
        """The call whose result a value is, if a rule of this kind matches it."""
        if type(value) is not Foreign or value.site is None:
            return None
        rule = self.rules.table(kind).match(value.name.removesuffix("()"))
        return None if rule is None else RuleMatch(rule, value.site, value)

    def named(self, names: Container[str]) -> list[Site]:
        """The file's own calls that are written with one of these last names, resolved or not."""
        return self.sites(listed(self.outline.written, names.__contains__))

    def helpers(self, pattern: str) -> list[Site]:
        """The file's calls to those of the project's functions whose names hold this regular expression."""
        return self.sites(listed(self.outline.functions, _searcher(pattern)))

    def matches_within(self, site: Site, callees: Values, table: RuleTable[R]) -> Iterator[RuleMatch[R]]:
        """The calls that match a rule inside the project's own wrapper, read with this call's arguments."""
        for inner, found in self.within(site, callees, table.by_name):
            for callee in found:
                if type(callee) is Foreign and (rule := table.match(callee.name)):
                    yield RuleMatch(rule, inner, callee)
                    break

    def within(self, site: Site, callees: Values, names: Container[str]) -> Iterator[Reached]:
        """The calls of these names, inside the callees, that this call's arguments reach. It is costly."""
        evaluator = self.evaluator
        pending = [(site, callees, 1)]
        for outer, outer_callees, depth in pending:
            for function in (each for callee in outer_callees for each in entered(evaluator, callee, outer)):
                parameters = evaluator.project.flows(function.file, function.definition)
                reach = {index for each in parameters for index in (*each.called_in, *each.passed_in)}
                for index in sorted(reach):
                    inner = inner_site(evaluator, function, evaluator.calls.frame(function, outer), index)
                    goes_on = depth < MAX_WRAPPERS and len(pending) < MAX_INNER_CALLS
                    if inner.call.kind <= CallKind.NEW and (goes_on or inner.call.name in names):
                        found = evaluator.calls.callees(inner)
                        if inner.call.name in names:
                            yield inner, found
                        if goes_on:
                            pending.append((inner, found, depth + 1))

    def argument(self, site: Site, wanted: ArgumentPlace) -> Values:
        return self.texts.argument(site, wanted)

    def strings(self, site: Site, wanted: ArgumentPlace) -> PartialStrings:
        """The strings that a call's argument may be."""
        return self.texts.of(self.texts.argument(site, wanted))

    def cite(self, file: FileFacts, start: int, end: int) -> Evidence:
        return self.evaluator.project.cite(file, start, end)

    def origin(self, site: Site, *also: Site) -> Origin:
        """The origin of a finding at a call. Further calls, such as the one inside a wrapper, add their lines."""
        evidence = (self.cite(each.file, each.call.start_line, each.call.end_line) for each in (site, *also))
        return Origin(site.file.path, code_id(site.file, site.call.owner), tuple(dict.fromkeys(evidence)))

    def origin_of(self, definition: int) -> Origin:
        """The origin of a finding about one of the file's definitions, which cites its first line."""
        return self.origin_at(definition, self.file.definitions[definition].start_line)

    def origin_at(self, owner: int, line: int) -> Origin:
        return Origin(self.file.path, code_id(self.file, owner), (self.cite(self.file, line, line),))


def listed(index: dict[str, list[int]], is_wanted: Callable[[str], object]) -> list[int]:
    """The indices that one of an `Outline`'s tables lists under the wanted names."""
    found = sorted(filter(is_wanted, index))
    return [place for name in found for place in index[name]] if found else []


@cache
def _searcher(pattern: str) -> Callable[[str], object]:
    return lru_cache(maxsize=1 << 14)(re.compile(pattern, re.IGNORECASE).search)
