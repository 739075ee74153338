"""Finds the requests and messages that a file's tests send to the product, and the commands that they run."""

import re
from collections.abc import Iterator

from msgspec import Struct

from graphlin.core.facts.expressions import Attribute, Defined, Items, Spread, This
from graphlin.core.facts.file import Call, CallKind, Trait
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Value, Values
from graphlin.core.system.data.calls import as_written
from graphlin.core.system.dispatch.findings import SentMessage
from graphlin.core.system.dispatch.rules import DispatchSend
from graphlin.core.system.dispatch.senders import sent_by
from graphlin.core.system.dispatch.sites import dispatch_calls, located
from graphlin.core.system.file_context import FileContext, Origin, call_before
from graphlin.core.system.packs.rules import ArgumentPlace, RuleSet, keyword, matches
from graphlin.core.system.requests.methods import verb_in
from graphlin.core.system.routes.arguments import verb_of
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.strings import HOLE, PartialStrings, plain
from graphlin.core.system.testing.rules import CommandInTest, NamesInTests, RequestInTest, RouteReversal
from graphlin.core.system.texts import StringReader

NAMED = re.compile(r"<<([^<>]*)>>")
"""How a route's name is written where it stands for the route's path."""
_ADDRESS = re.compile(r"(?:(?:https?|wss?)://(?P<host>[^/:]*)[^/<]*|(?:\{\}:?)*)(?P<path>(?:/|<<|\w[\w.-]*/)[^\s?#]*)")
_URL, _METHOD = keyword("url", "path", "uri"), keyword("method")
_LEADING = 4
"""A request's method and address are among this many arguments."""
_SENDS = re.compile(rf"(?i)request|(^|_)({'|'.join(VERBS)})")


class SentByTest(Struct, frozen=True):
    """A finding that a test sends a request. Its method is empty where it is not known."""

    origin: Origin
    method: str
    path: str
    opens_page: bool = False
    may_lack_prefix: bool = False


class RunByTest(Struct, frozen=True):
    """A finding that a test runs a command line, with these words after the program's name."""

    origin: Origin
    words: tuple[str, ...]


FindingInTest = SentByTest | RunByTest | SentMessage


def find_in_tests(context: FileContext, is_test_file: bool) -> tuple[FindingInTest, ...]:
    """Collect what a test file, or the tests within a product's file, send and run."""
    found: dict[FindingInTest, None] = {}
    with context.evaluator.budget(context.file):
        for match, origin in dispatch_calls(context):
            if isinstance(match.rule, DispatchSend) and (
                is_test_file or is_inline_test(context.file, match.site.call.owner)
            ):
                found.update((each, None) for each in sent_by(context, match.rule, located(context, match, origin)))
        found.update((each, None) for each in _ClientCalls(context).find(is_test_file))
    return tuple(found)


def _by_name(rules: RuleSet) -> dict[str, RequestInTest | CommandInTest]:
    listed: list[RequestInTest | CommandInTest] = [*rules.all(RequestInTest), *rules.all(CommandInTest)]
    return {name: rule for rule in reversed(listed) for name in rule.calls}


class _ReversingReader(StringReader):
    """Works out strings, among them the result of a call such as `reverse("home")`, which it writes as `NAMED`."""

    def _of(self, value: Value, depth: int) -> PartialStrings:
        found = super()._of(value, depth)
        frame = value.frame if type(value) is Literal and found == (("",),) else None
        # An empty default of a model's field, such as a slug, is filled in by the time that a path is made of it.
        return ((HOLE,),) if frame and frame.receiver and not frame.site else found

    def _of_result(self, result: Foreign, site: Site, depth: int) -> PartialStrings:
        if rule := self._rules.table(RouteReversal).match(result.name.removesuffix("()")):
            return tuple((f"<<{plain(each)}>>",) for each in self.of(self.argument(site, rule.name), depth))
        return super()._of_result(result, site, depth)


class _ClientCalls:
    """Reads one file's calls of test clients: direct ones, those in helpers, and those that a class inherits."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._rules, self._names = context.rules.derived(_by_name), context.rules.joined(NamesInTests)
        context.texts = _ReversingReader(context.evaluator, context.rules)

    def find(self, is_test_file: bool) -> Iterator[FindingInTest]:
        context, file = self._context, self._context.file
        for call in file.calls:
            if call.kind > CallKind.NEW or not (call.arguments or call.keywords):
                continue
            if is_test_file or is_inline_test(file, call.owner):
                callees = context.callees(site := Site(file, call))
                if any(map(self._is_helper, callees)):
                    yield from self._through_helper(site, callees)
                elif call.name in self._rules:
                    yield from self._read(site, callees, site)
        for index, definition in enumerate(file.definitions if is_test_file else ()):
            if definition.bases and definition.traits & Trait.CLASS:
                yield from self._inherited(Class(file, index))

    def _is_helper(self, callee: object) -> bool:
        return type(callee) is Function and (
            not self._context.evaluator.project.is_product(callee.file) or is_inline_test(callee.file, callee.index)
        )

    def _through_helper(self, site: Site, callees: Values) -> Iterator[FindingInTest]:
        """What a helper sends with the text that it is given. If that is lost on the way, its name has to tell."""
        context, found = self._context, list[FindingInTest]()
        # A list is test data, and working out its strings is slow.
        if Items in map(type, site.call.arguments[:1]) or not any(self._strings(site)):
            return
        for inner, reached in context.within(site, callees, self._rules):
            if inner.call.name in self._rules and not any(map(self._is_helper, reached)):
                found += self._news(inner, reached, site)
        yield from found
        if not found and _SENDS.search(site.call.name):
            yield from self._requests(site, RequestInTest(calls=()), site, may_lack_prefix=True)

    def _inherited(self, cls: Class) -> Iterator[FindingInTest]:
        """The requests in a base class's methods whose address this class supplies, as by setting `url`."""
        evaluator, line = self._context.evaluator, cls.definition.start_line
        making = Site(cls.file, Call(None, (Spread(None),), None, cls.index, line, line, CallKind.NEW))
        for base in evaluator.members.lineage(cls)[1:]:
            if type(base) is not Class or evaluator.project.is_product(base.file):
                continue
            members = evaluator.project.members(base.file, base.definition).values()
            values = (base.file.bindings[at].value for each in members for at in each)
            for method in (base.file.definitions[each.definition] for each in values if type(each) is Defined):
                for call in evaluator.project.body(base.file, method):
                    if call.name in self._rules and call.arguments:
                        site = Site(base.file, call, evaluator.members.frame(base, Instance(cls, making)))
                        yield from self._news(site, evaluator.calls.callees(site), making)

    def _news(self, site: Site, callees: Values, caller: Site) -> list[FindingInTest]:
        """What a call in another function sends for this caller, and would not send for any."""
        found = list(self._read(site, callees, caller))
        anyway = set(self._read(Site(site.file, site.call), callees, caller)) if found else set()
        return [each for each in found if each not in anyway]

    def _read(self, site: Site, callees: Values, caller: Site) -> Iterator[FindingInTest]:
        rule = self._rules[site.call.name]
        if any(type(each) is Function and not self._is_helper(each) for each in callees):
            return  # The product's own `get` is the code under test.
        if isinstance(rule, RequestInTest):
            if self._is_client(site, callees) and set(rule.unless_given).isdisjoint(site.call.keywords or ()):
                yield from self._requests(site, rule, caller)
            return
        evaluator = self._context.evaluator
        for value in self._context.argument(site, rule.words):
            laid = containers.laid_out(evaluator, value)
            texts = map(self._context.texts.of, (evaluator.evaluate(*each) for each in laid) if laid else [(value,)])
            if words := " ".join(plain(each[0]) if each else HOLE for each in texts).split():
                yield RunByTest(self._context.origin(caller), tuple(words))

    def _is_client(self, site: Site, callees: Values) -> bool:
        """Whether a call such as `x.get("/a")` may send a request, and does not add a route or set up a mock."""
        if Defined in map(type, site.call.arguments):
            return False
        receiver = site.call.callee.base if type(site.call.callee) is Attribute else None
        names = [each.name.rpartition(".")[0] for each in callees if type(each) is Foreign]
        names += [as_written(site.file, receiver).name] if receiver and type(receiver) is not This else []
        return not any(matches(name.lower(), self._names.not_clients) for name in names)

    def _requests(
        self, site: Site, rule: RequestInTest, caller: Site, may_lack_prefix: bool = False
    ) -> Iterator[SentByTest]:
        for strings in self._strings(site):
            if addresses := [found for each in strings if (found := _ADDRESS.match(plain(each)))]:
                method = self._method(site) or rule.default_method
                for address in (each for each in addresses if each[0] not in rule.placeholders):
                    if matches(address["host"] or HOLE, (HOLE, *self._names.own_hosts)):
                        is_open = may_lack_prefix or address[0][0] != "/"
                        origin = self._context.origin(caller)
                        yield SentByTest(origin, method, address["path"], rule.opens_page, is_open)
                return

    def _strings(self, site: Site) -> Iterator[PartialStrings]:
        """The strings of each argument that may be a request's address."""
        places = (*map(ArgumentPlace, range(min(len(site.call.arguments), _LEADING))), _URL)
        return (self._context.strings(site, place) for place in places)

    def _method(self, site: Site) -> str:
        """The HTTP method in a call's name, in its arguments, or in the calls before it, as in `get().uri(…)`."""
        context = self._context
        if verb := verb_in(site.call.name):
            return verb
        given = [context.argument(site, _METHOD), context.evaluator.calls.argument(site, 0)]
        given += [context.evaluator.calls.argument(site, at) for at in range(1, _LEADING)]
        for values in given:
            names = [*map(plain, context.texts.of(values))]
            names += (each.name.rpartition(".")[2] for each in values if type(each) is Foreign)
            if len(verbs := set(filter(None, map(verb_of, names)))) == 1:
                return verbs.pop()
        earlier = call_before(site.file, site.call)
        return self._method(Site(site.file, earlier, site.frame)) if earlier and site.call.name.lower() == "uri" else ""
