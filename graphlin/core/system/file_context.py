"""One file as the recognisers see it: its calls, and ways to read their arguments."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, Generic

from msgspec import Struct

from graphlin.core.facts.expressions import Argument, Attribute, Expression, Name, Result, Template, Text
from graphlin.core.facts.file import Call, CallKind, FileFacts
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.calls import passed_at
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import code_id
from graphlin.core.link.reach import Reached, entered, inner_site, is_new
from graphlin.core.link.values import Class, Foreign, Frame, Function, Literal, Site, Value, Values, merge, trail
from graphlin.core.system.outline import is_named_url, last_name, outline_of
from graphlin.core.system.packs.rules import ArgumentPlace, R, RuleSet, RuleTable, matches
from graphlin.core.system.strings import PartialString, PartialStrings
from graphlin.core.system.texts import StringReader
from graphlin.model.graph import Evidence
from graphlin.model.ids import NodeId

WRAPPERS = Limit(10, "wrappers around one library call")
_NEAR_DEPTH, _NEAR_CALLS = 3, 200
"""A search for wrappers follows every argument this far. Further on it follows only strings, such as a URL or SQL."""
FAR_CALLS = Limit(2_000, "deeply nested calls that pass on a string")


class Origin(Struct, frozen=True):
    """Where a finding was made: the function or module that acts, and the lines that show it."""

    path: str
    owner: NodeId
    evidence: tuple[Evidence, ...]


class ProgramStart(Struct, frozen=True):
    """A finding that this code starts a server or a worker, which shows its project to be a service."""

    origin: Origin
    technology: str


class WorkerTask(Struct, frozen=True):
    """A finding that a function is a background task, which workers run and other services only put on a queue."""

    function: NodeId


class SettingInCode(Struct, frozen=True):
    """A finding that code gives a setting this value, which holds unless the deployment sets it."""

    origin: Origin
    key: str
    string: PartialString


class RuleMatch(Struct, Generic[R], frozen=True):
    """A call, with the rule that matches it and the library functions that it reaches."""

    rule: R
    site: Site
    callees: tuple[Foreign, ...]

    @property
    def callee(self) -> Foreign:
        return self.callees[0]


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
        self._far_calls = 0
        self._made_along: dict[type, dict[Value, tuple[RuleMatch[Any], ...]]] = {}
        self._callees = {file.calls[index]: values for index, values in callees.items()}

    def sites(self, indices: Iterable[int]) -> list[Site]:
        """Turn positions in the file's list of calls into call sites, skipping implicit calls and those in tests."""
        file = self.file
        calls = (call for call in map(file.calls.__getitem__, indices) if call.kind != CallKind.IMPLICIT)
        return [Site(file, call) for call in calls if not is_inline_test(file, call.owner)]

    def imports_any(self, patterns: tuple[str, ...]) -> bool:
        """Whether one of the file's imports fits one of a pack's patterns."""
        return bool(patterns) and any(matches(each.specifier, patterns) for each in self.file.imports)

    def callees(self, site: Site) -> Values:
        """The functions or classes that a call in this file may be calling."""
        return self._callees[site.call]

    def every_call(self) -> list[Reached]:
        """List all the file's calls, each with what it calls. This is slow, so make a cheaper check first."""
        return [(site, self.callees(site)) for site in self.sites(range(len(self.file.calls)))]

    def matches(self, table: RuleTable[R]) -> list[RuleMatch[R]]:
        """The file's own calls that a rule in the table matches."""
        foreign = self.outline.foreign
        if foreign.keys().isdisjoint(table.by_name.keys()):
            return []
        return [
            RuleMatch(rule, site, (callee,))
            for name in sorted(foreign.keys() & table.by_name.keys())
            for site in self.sites(dict.fromkeys(index for index, whole in foreign[name] if table.match(whole)))
            for callee in self.callees(site)
            if type(callee) is Foreign and callee.name.rpartition(".")[2] == name and (rule := table.match(callee.name))
        ]

    def matching(self, kind: type[R]) -> list[RuleMatch[R]]:
        """Find the file's library calls that match a pack's rule of one class, such as `RequestRule`, with the rule."""
        return self.matches(self.rules.table(kind))

    def annotated(self, kind: type[R]) -> dict[int, list[RuleMatch[R]]]:
        """Map each of the file's definitions to its decorators, such as `@Get`, that a rule of this class matches."""
        file, found = self.file, {match.site.call: match for match in self.matching(kind)}
        for call in file.calls if found else ():  # Python's `@tool()` is two calls: it applies what `tool()` returns.
            if (
                call.kind == CallKind.DECORATOR
                and type(call.callee) is Result
                and file.calls[call.callee.call] in found
            ):
                found[call] = found[file.calls[call.callee.call]]
        return {
            index: own
            for index, definition in enumerate(file.definitions if found else ())
            if (own := [found[call] for each in definition.decorators if (call := file.calls[each]) in found])
        }

    def made_by(self, value: Value, kind: type[R]) -> RuleMatch[R] | None:
        """Find the call that returned a value, if a rule of this kind matches that call."""
        if type(value) is not Foreign or value.site is None:
            return None
        rule = self.rules.table(kind).match(value.name.removesuffix("()"))
        return None if rule is None else RuleMatch(rule, value.site, (value,))

    def made_along(self, values: Values, kind: type[R]) -> Iterator[RuleMatch[R]]:
        """Find the calls that led to these values and match a rule of this kind, as `Redis()` in `Redis().get`."""
        known = self._made_along.setdefault(kind, {})
        for value in values:
            for step in reversed([*takewhile(lambda each: each not in known, trail(value))]):
                earlier = known[step.via] if type(step) is Foreign and step.via is not None else ()
                known[step] = (made, *earlier) if (made := self.made_by(step, kind)) else earlier
            yield from known[value]

    def named(self, names: Container[str]) -> list[Site]:
        """Find the file's calls by function or method name alone, such as `save`, whatever the receiver."""
        return self.sites(listed(self.outline.written, names.__contains__))

    def helpers(self, pattern: str) -> list[Site]:
        """Find the file's calls to the project's own functions whose names match this regular expression."""
        return self.sites(listed(self.outline.functions, _searcher(pattern)))

    def matches_within(self, site: Site, callees: Values, table: RuleTable[R]) -> Iterator[RuleMatch[R]]:
        """Look inside a wrapper function that this call enters, for library calls that match a rule in the table."""
        for inner, found in self.within(site, callees, table.by_name):
            for callee in found:
                if type(callee) is Foreign and (rule := table.match(callee.name)):
                    yield RuleMatch(rule, inner, (callee,))
                    break

    def within(self, site: Site, callees: Values, names: Container[str]) -> Iterator[Reached]:
        """Follow a call's arguments into the functions called, to find inner calls with these names. This is slow."""
        evaluator = self.evaluator
        pending, seen = [(site, callees, 1)], set[Site]()
        for outer, outer_callees, depth in pending:
            is_near = depth < _NEAR_DEPTH and len(pending) < _NEAR_CALLS
            for function in (each for callee in outer_callees for each in entered(evaluator, callee, outer)):
                parameters = evaluator.project.flows(function.file, function.definition)
                reach = {index for each in parameters for index in (*each.called_in, *each.passed_in)}
                if not reach:
                    continue
                frame = evaluator.calls.frame(function, outer)
                followed = (
                    reach
                    if is_near
                    else {
                        index
                        for position, each in enumerate(parameters)
                        if each.passed_in
                        and _holds_given_text(function.file, Argument(function.index, position), frame, set())
                        for index in each.passed_in
                    }
                )
                for index in sorted(reach):
                    call = function.file.calls[index]
                    if index not in followed and call.name not in names:
                        continue
                    inner = inner_site(evaluator, function, frame, index)
                    if inner.call.kind > CallKind.NEW or not is_new(inner, seen):
                        continue
                    found = evaluator.calls.callees(inner)
                    if call.name in names or (type(call.callee) is Name and _holds_method(found, names)):
                        yield inner, found
                    if index in followed and any(type(each) is Function or type(each) is Class for each in found):
                        self._far_calls += not is_near
                        if is_near or (WRAPPERS.allows(depth + 1) and FAR_CALLS.allows(self._far_calls)):
                            pending.append((inner, found, depth + 1))

    def argument(self, site: Site, wanted: ArgumentPlace) -> Values:
        return self.texts.argument(site, wanted)

    def strings(self, site: Site, wanted: ArgumentPlace) -> PartialStrings:
        """The strings that a call's argument may be."""
        return self.texts.of(self.texts.argument(site, wanted))

    def cite(self, file: FileFacts, start: int, end: int) -> Evidence:
        return self.evaluator.project.cite(file, start, end)

    def origin(self, site: Site, *also: Site) -> Origin:
        """Say which function makes a call, and cite the call's lines and those in `also`, as a finding's evidence."""
        evidence = (self.cite(each.file, each.call.start_line, each.call.end_line) for each in (site, *also))
        return Origin(site.file.path, code_id(site.file, site.call.owner), tuple(dict.fromkeys(evidence)))

    def origin_of(self, definition: int) -> Origin:
        """Cite the first line of one of the file's functions or classes, as the evidence for a finding about it."""
        return self.origin_at(definition, self.file.definitions[definition].start_line)

    def origin_at(self, owner: int, line: int) -> Origin:
        return Origin(self.file.path, code_id(self.file, owner), (self.cite(self.file, line, line),))


def _holds_method(callees: Values, names: Container[str]) -> bool:
    """Whether a variable holds a library's method of such a name, as in a wrapper that is given `router.get`."""
    return any(type(each) is Foreign and each.via and each.name.rpartition(".")[2] in names for each in callees)


def _holds_given_text(file: FileFacts, expression: Expression | None, frame: Frame | None, seen: set[object]) -> bool:
    """Whether an expression plainly holds a string from the outermost call. Evaluating it would be far slower."""
    if (expression, frame) in seen:
        return False
    seen.add((expression, frame))
    if frame is None and (type(expression) in (Text, Template) or _is_constant_or_url(file, expression)):
        return True
    if type(expression) is Argument and frame and frame.site and expression.definition == frame.definition:
        site, name = frame.site, file.definitions[frame.definition].parameters[expression.position].name
        return _holds_given_text(site.file, passed_at(site, expression.position + frame.shift, name), site.frame, seen)
    parts = [file.bindings[each].value for each in expression.bindings] if type(expression) is Name else []
    parts += expression.holes if type(expression) is Template else ()
    return any(_holds_given_text(file, each, frame, seen) for each in parts)


def _is_constant_or_url(file: FileFacts, expression: Expression | None) -> bool:
    return last_name(file, expression).isupper() or is_named_url(file, expression)


def listed(index: dict[str, list[int]], is_wanted: Callable[[str], object]) -> list[int]:
    """Pick calls by name: `index` maps each name to its calls' positions in the file, and `is_wanted` picks names."""
    return [place for name in sorted(filter(is_wanted, index)) for place in index[name]]


@cache
def _searcher(pattern: str) -> Callable[[str], object]:
    return lru_cache(maxsize=1 << 14)(re.compile(pattern, re.IGNORECASE).search)


def call_before(file: FileFacts, call: Call) -> Call | None:
    """The call on whose result this one is made, as `a()` is in `a().b()`."""
    callee = call.callee
    return file.calls[callee.base.call] if type(callee) is Attribute and type(callee.base) is Result else None


def fields_of(context: FileContext, records: Values, name: str) -> Values:
    """The values of one field in those of `records` that are object or dict literals, such as `{"HOST": …}`."""
    return merge(containers.field(context.evaluator, each, name) or () for each in records if type(each) is Literal)
