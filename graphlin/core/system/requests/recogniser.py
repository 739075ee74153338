"""Finds the requests that a file makes: directly, through the project's wrappers, or by inherited methods."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.extract.mentions import WEB_ADDRESS
from graphlin.core.facts.expressions import MODULE, Attribute, Defined, Expression, Record, Spread, Template, Text, This
from graphlin.core.facts.file import Call, CallKind, FileFacts, Trait
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Values
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, listed
from graphlin.core.system.outline import is_named_url, last_name
from graphlin.core.system.packs.rules import ArgumentPlace
from graphlin.core.system.requests.bases import find_registered
from graphlin.core.system.requests.calls import PATH_OR_URL, RequestCalls, library_requests, untyped_requests, urls_at
from graphlin.core.system.requests.declared import declared_requests, generated_requests
from graphlin.core.system.requests.findings import WHOLE_URL, HttpRequest, RequestFinding
from graphlin.core.system.requests.forms import is_api
from graphlin.core.system.requests.held import held_urls
from graphlin.core.system.requests.rules import GeneratedClientRule, RequestRule
from graphlin.core.system.strings import HOLE, PartialString, SettingRef, plain, word_set, words_in

_STORING_VERBS = word_set("add insert save seed")
_URL_KEYS = frozenset({"url", "path", "endpoint", "uri"})


def find_requests(context: FileContext) -> Iterator[RequestFinding]:
    """The requests that a file sends, the base URLs that it sets up, and the outside addresses that it holds."""
    yield from find_registered(context)
    yield from _all_requests(context)
    yield from held_urls(context)


def _all_requests(context: FileContext) -> Iterator[HttpRequest]:
    known = set()
    for match in context.matching(RequestRule):
        known.add(match.site)
        yield from library_requests(context, match, match.site)
    wrapped = _given_addresses(context)
    untyped = listed(context.outline.written, context.rules.derived(RequestCalls).may_be_untyped)
    for site in wrapped:
        yield from _through(context, site, context.callees(site))
    known.update(wrapped)
    for site in context.sites(sorted(untyped)):
        if site not in known:
            yield from untyped_requests(context, site, context.callees(site), site)
    yield from _inherited(context)
    for site, callees in context.every_call() if context.rules.all(GeneratedClientRule) else ():
        if callees and type(callees[0]) is not Function:
            yield from generated_requests(context, site, callees)
    yield from declared_requests(context)


def _given_addresses(context: FileContext) -> list[Site]:
    """The file's calls into the project's own code that pass something like a path or a URL."""
    file, outline, in_browser = context.file, context.outline, context.resolver.runs_in_browsers
    paths = {at for at in outline.given_data for each in arguments_of(file.calls[at]) if _may_be_path(each, in_browser)}
    paths.difference_update(outline.classes)
    named = set(outline.given_urls)
    if WEB_ADDRESS in file.mentions:
        named.update(outline.given_data, *outline.given_names.values())
    requests, others = context.rules.derived(RequestCalls), context.sites(sorted(named - paths))
    sending = {file.calls[at] for at in outline.given_urls if requests.may_be_untyped(file.calls[at].name)}
    given = (site for site in others if site.call in sending or _addresses(context, site))
    return [*context.sites(sorted(paths)), *given]


def _may_be_path(argument: Expression | None, in_browser: bool) -> bool:
    if type(argument) is Record:
        return not _URL_KEYS.isdisjoint(argument.keys)
    if type(argument) is Template:
        return _is_path("".join(argument.pieces), False) or any(
            _may_be_path(hole, in_browser) for hole in argument.holes
        )
    return type(argument) is Text and argument.value is not None and _is_path(argument.value, in_browser)


def _is_path(text: str, in_browser: bool) -> bool:
    return (in_browser or "/" in text) and " " not in text.partition("?")[0]


def _addresses(context: FileContext, site: Site) -> list[PartialString]:
    """The whole URLs that a call is passed, and the paths and settings that it is passed under a URL's name."""
    found: list[PartialString] = []
    places = [*map(ArgumentPlace, range(len(site.call.arguments)))]
    places += (ArgumentPlace(keywords=(name,)) for name in site.call.keywords or ())
    for place, written in zip(places, arguments_of(site.call), strict=True):
        is_named = is_named_url(site.file, written)
        if is_named or (WEB_ADDRESS in context.file.mentions and type(written) not in (Defined, Record)):
            for url in urls_at(context, site, place):
                is_partial = "/" in plain(url) or any(isinstance(each, SettingRef) for each in url)
                found += [url] if WHOLE_URL.match(plain(url)) or (is_named and is_partial) else []
    return found


def _through(context: FileContext, site: Site, callees: Values, heir: Origin | None = None) -> Iterator[HttpRequest]:
    """The requests that a call of a wrapper sends. If its address is lost on the way to them, it is a guess."""
    if _stores_address(context, site):
        return
    found = [
        request
        for inner, reached in context.within(site, callees, context.rules.derived(RequestCalls))
        for request in _sent(context, inner, reached, heir or site)
    ]
    yield from found
    if not any(each.base or each.url != (HOLE,) for each in found):
        guesses = list(untyped_requests(context, site, callees, heir or site))
        if found and not guesses and (url := next(iter(_addresses(context, site)), None) or _first_path(context, site)):
            guesses.append(replace(found[0], url=url, is_guess=True))
        yield from guesses


def _stores_address(context: FileContext, site: Site) -> bool:
    """Whether a call such as `add_bookmark("https://acme.io/")` is given a site's address as data."""
    is_storing = not _STORING_VERBS.isdisjoint(words_in(site.call.name)[:1])
    texts = map(plain, _addresses(context, site) if is_storing else ())
    return any(WHOLE_URL.match(each) and not is_api(parse_address(each)) for each in texts)


def _first_path(context: FileContext, site: Site) -> PartialString | None:
    """The path that a wrapper is passed, which may follow a context and a method."""
    given = (each for at in range(len(site.call.arguments[:3])) for each in urls_at(context, site, ArgumentPlace(at)))
    return next((each for each in given if PATH_OR_URL.match(plain(each))), None)


def _sent(context: FileContext, site: Site, callees: Values, caller: Site | Origin) -> Iterator[HttpRequest]:
    table = context.rules.table(RequestRule)
    for callee in callees:
        if type(callee) is Foreign and (rule := table.match(callee.name)):
            return library_requests(context, RuleMatch(rule, site, (callee,)), caller)
    return iter(()) if any(map(_has_body, callees)) else untyped_requests(context, site, callees, caller)


def _has_body(callee: object) -> bool:
    return type(callee) is Function and bool(callee.definition.calls)


def _inherited(context: FileContext) -> Iterator[HttpRequest]:
    """The requests of base classes' methods whose address a subclass supplies, as a constant or through `super`."""
    file, evaluator, names = context.file, context.evaluator, context.rules.derived(RequestCalls)
    for index, definition in enumerate(file.definitions):
        if not (definition.bases and definition.traits & Trait.CLASS) or is_inline_test(file, index):
            continue
        cls, line = Class(file, index), definition.start_line
        ancestors = [each for each in evaluator.members.lineage(cls)[1:] if type(each) is Class]
        made = Instance(cls, Site(file, Call(None, (Spread(None),), None, MODULE, line, line, CallKind.NEW)))
        for ancestor in ancestors:
            for call in _calls_with_urls(context, ancestor, names):
                site = Site(ancestor.file, call, evaluator.members.frame(ancestor, made))
                callees, origin = evaluator.calls.callees(site), context.origin_of(index)
                own = {each.url + each.base for each in _sent(context, replace(site, frame=None), callees, origin)}
                sent = (*_sent(context, site, callees, origin), *_through(context, site, callees, origin))
                yield from (each for each in sent if each.url + each.base not in own and each.url != (HOLE,))


def _calls_with_urls(context: FileContext, cls: Class, names: RequestCalls) -> list[Call]:
    """The calls in a class's methods that may be requests to an address which the class itself builds."""
    project, file = context.evaluator.project, cls.file

    def work_out() -> list[Call]:
        values = (file.bindings[at].value for each in project.members(file, cls.definition).values() for at in each)
        methods = (file.definitions[each.definition] for each in values if type(each) is Defined)
        calls = (call for method in methods for call in project.body(file, method))
        return [call for call in calls if any(_is_built_url(file, it, call.name in names) for it in arguments_of(call))]

    return project.once((_calls_with_urls, file.path, cls.index, context.rules), work_out)


def _is_built_url(file: FileFacts, written: Expression | None, is_request: bool) -> bool:
    if type(written) is Template:
        has_path = is_request and "/" in "".join(written.pieces)
        return has_path or any(_is_built_url(file, each, is_request) for each in written.holes)
    if is_request:
        return is_named_url(file, written) or last_name(file, written).lower().endswith(("path", "route"))
    return type(written) is Attribute and type(written.base) is This and is_named_url(file, written)
