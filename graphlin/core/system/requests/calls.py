"""Reads the request that one call sends, whether it calls a known library or only looks like a request."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Defined, Expression, Name, Record, Result, This
from graphlin.core.facts.file import CallKind
from graphlin.core.link.calls import passed_at
from graphlin.core.link.values import Class, Foreign, Function, Literal, Site, Values, trail
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, call_before, fields_of
from graphlin.core.system.outline import is_named_url, last_name
from graphlin.core.system.packs.rules import ArgumentPlace, RuleSet, keyword, matches
from graphlin.core.system.requests.address_names import address_name
from graphlin.core.system.requests.bases import bases_of, client_key, sender_of
from graphlin.core.system.requests.findings import HttpRequest
from graphlin.core.system.requests.methods import given_method, method_of, verb_in
from graphlin.core.system.requests.rules import RequestRule, UntypedRequestRule
from graphlin.core.system.routes.arguments import is_given, verb_of
from graphlin.core.system.settings.fields import url_setting
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, SettingRef, plain

PATH_OR_URL = re.compile(r"(\{\})*/|api/|(https?|wss?)://")
_URL_HELPER = re.compile(r"(?i)ur[il]|route|path|endpoint|query|params")
_METHOD = keyword("method")


class RequestCalls:
    """The names of the calls that may send a request. Get it with `rules.derived(RequestCalls)`."""

    def __init__(self, rules: RuleSet) -> None:
        self._known, self._rules = rules.table(RequestRule).by_name, rules.all(UntypedRequestRule)
        self.may_be_untyped: Callable[[str], list[UntypedRequestRule]] = lru_cache(1 << 14)(self._untyped)
        """The rules that may match a call of this name."""

    def __contains__(self, name: object) -> bool:
        return name in self._known or bool(self.may_be_untyped(str(name)))

    def _untyped(self, name: str) -> list[UntypedRequestRule]:
        return [rule for rule in self._rules if matches(name.lower().replace("_", ""), rule.names)]


def library_requests(
    context: FileContext, match: RuleMatch[RequestRule], caller: Site | Origin
) -> Iterator[HttpRequest]:
    """The requests of a call into a library, which `caller` makes or causes. An unknown address is `{}`."""
    rule, site, callee = match.rule, match.site, match.callee
    if _reads_response(context, (callee,)):
        return
    if rule.option and not (site.call.arguments and last_name(site.file, site.call.arguments[0]) == rule.option):
        return
    if rule.path_follows:
        urls = _chained_path(callee, rule.path_follows)
    elif rule.url_is_receiver:
        urls = context.texts.of((callee.via,) if callee.via else ())
    else:
        urls = urls_at(context, site, rule.url)
    if rule.url_is_key and not (urls := tuple(each for each in urls if PATH_OR_URL.match(plain(each)))):
        return
    if rule.default_url and not is_given(context, site, rule.url):
        urls = ((rule.default_url,),)
    if rule.default_scheme:
        urls = tuple(each if "/" in plain(each) else (f"{rule.default_scheme}://", *each) for each in urls)
    method, in_browser = method_of(context, match, bool(urls)), context.resolver.runs_in_browsers
    callee = sender_of(context, site, rule.sent_by) or callee
    holder = callee if callee.name.endswith("()") else callee.via  # A client may itself be called.
    bases = urls_at(context, site, rule.base_url) or bases_of(context, site, (holder,) if holder else ())
    client, origin = client_key(context, site, callee), _origin(context, caller, site)
    for url in urls or ((HOLE,),):
        for base in bases or ((),):
            request = HttpRequest(
                origin, method, url, base, client, may_be_in_browser=in_browser, resolves_url=rule.resolves_url
            )
            yield _named(request, caller)


def untyped_requests(context: FileContext, site: Site, callees: Values, caller: Site | Origin) -> Iterator[HttpRequest]:
    """The requests of a call that is written like one, such as `api.get("/users")`, whatever it calls."""
    call = site.call
    if call.kind > CallKind.NEW or Defined in map(type, call.arguments):  # With a handler, it adds a route.
        return
    base = call.callee.base if type(call.callee) is Attribute else None
    receiver = "this" if type(base) is This else last_name(site.file, base).lower().replace("_", "")
    for rule in context.rules.derived(RequestCalls).may_be_untyped(call.name):
        is_imported = any(matches(each, rule.packages) for each in context.packages) if rule.packages else False
        if not matches(receiver, rule.receivers) or (rule.packages and not is_imported):
            continue
        if rule.constructs:
            yield from _constructed(context, site, caller) if Class in map(type, callees) else ()
            continue
        urls = _receiver_urls(context, site) if rule.url_is_receiver else urls_at(context, site, rule.url)
        method = verb_in(call.name)
        if not method and not rule.url_is_receiver:
            verbs = (verb_in(plain(each)) for each in urls if plain(each).isalpha())
            method = next(verbs, "") or (verb_of(last_name(site.file, passed_at(site, 0, None))) or "")
            urls = urls_at(context, site, ArgumentPlace(1)) if method else urls  # As in `request("POST", url)`.
            method = method or _method_option(context, site, rule)
        urls = tuple(each for each in urls if _may_be_url(each, context.resolver.runs_in_browsers))
        if not (urls or is_imported or "http" in (receiver or call.name.lower())) or _reads_response(context, callees):
            continue
        in_browser, origin = context.resolver.runs_in_browsers, _origin(context, caller, site)
        for url in urls or ((HOLE,),):
            yield _named(
                HttpRequest(origin, method, url, may_be_in_browser=in_browser, is_guess=not is_imported), caller
            )
        return


def _constructed(context: FileContext, site: Site, caller: Site | Origin) -> Iterator[HttpRequest]:
    """The request that an object of the project's own stands for, as `new Request(path, baseUrl, HttpMethod.Get)`."""
    file, method, base, url = site.file, "", PartialString(), PartialString()
    for at, written in enumerate(site.call.arguments):
        if type(written) is Attribute and "method" in last_name(file, written.base).lower():
            method = verb_in(written.name)
        elif is_named_url(file, written) and not base:
            base = next(iter(urls_at(context, site, ArgumentPlace(at))), (HOLE,))
        elif not url:
            url = next(iter(context.strings(site, ArgumentPlace(at))), ())
    if method and base:
        request = HttpRequest(_origin(context, caller, site), method, url or (HOLE,), base, is_guess=True)
        yield _named(request, caller)


def _named(request: HttpRequest, caller: Site | Origin) -> HttpRequest:
    return (
        replace(request, address_name=address_name(caller))
        if type(caller) is Site and not request.has_host
        else request
    )


def _reads_response(context: FileContext, callees: Values) -> bool:
    """Whether a call is made on a request's result, as the second `get` in `get(url).json().get("name")` is."""
    return any(earlier.site.call.arguments for earlier in context.made_along(callees, RequestRule))


def urls_at(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """Read a request's address. Where one is passed by position, a field named `url` belongs to the request's body."""
    positional = ArgumentPlace(wanted.position)
    given = context.argument(site, positional)
    if not is_given(context, site, positional) or any(map(_is_record, given)):
        given = context.argument(site, wanted)
    if given and type(given[0]) is Function:  # As in `query: (id) => ({ url: … })`.
        given = context.evaluator.calls.produced(given)
        given = (*given, *fields_of(context, given, "url"))
    if found := context.texts.of(given):
        return found
    written = _written(site, wanted)
    return url_setting(context.evaluator, site.file, written) or _built_from(context, site, written)


def _built_from(context: FileContext, site: Site, written: Expression | None) -> PartialStrings:
    """The address that a helper is given, as in `withQuery("/users", page)`, where its result cannot be read."""
    if type(written) is Name and len(written.bindings) == 1:
        written = site.file.bindings[written.bindings[0]].value
    if type(written) is not Result or not _URL_HELPER.search((call := site.file.calls[written.call]).name):
        return ()
    given = (context.strings(Site(site.file, call, site.frame), ArgumentPlace(at)) for at in range(len(call.arguments)))
    first = next(filter(None, given), ())
    return tuple((HOLE, *it) if plain(it).startswith("/") else it for it in first if _may_be_url(it, False))


def _written(site: Site, wanted: ArgumentPlace) -> Expression | None:
    """The expression that a call writes at a place, as an argument or as a field of its options."""
    records = (each for each in site.call.arguments if type(each) is Record)
    fields = (
        value for each in records for key, value in zip(each.keys, each.values, strict=True) if key in wanted.keywords
    )
    keywords = (passed_at(site, None, name) for name in wanted.keywords)
    positional = passed_at(site, wanted.position, None)
    return next(filter(None, (None if type(positional) is Record else positional, *keywords, *fields)), None)


def _is_record(value: object) -> bool:
    return type(value) is Literal and type(value.expression) is Record


def _may_be_url(string: PartialString, in_browser: bool) -> bool:
    text = plain(string).partition("?")[0]
    is_setting = bool(string) and isinstance(string[0], SettingRef)
    return " " not in text and (is_setting or bool(PATH_OR_URL.match(text)) or (in_browser and "/" in text))


def _method_option(context: FileContext, site: Site, rule: UntypedRequestRule) -> str:
    """The method that a call's options give, or the record that its function for the address returns."""
    returned = context.evaluator.calls.produced(context.argument(site, rule.url))
    if given := fields_of(context, returned, "method"):
        return verb_in("".join(map(plain, context.texts.of(given))))
    is_alone = len(site.call.arguments) == 1 and not site.call.keywords
    return given_method(context, site, _METHOD, rule.default_method if is_alone else "")


def _receiver_urls(context: FileContext, site: Site) -> PartialStrings:
    """The address that a chain of calls starts from, as in `url.WithHeader(…).GetAsync()`."""
    call = site.call
    while (earlier := call_before(site.file, call)) and type(earlier.callee) is Attribute:
        call = earlier
    start = call.callee.base if type(call.callee) is Attribute else None
    values = context.evaluator.evaluate(site.file, start, site.frame)
    return context.texts.of(values) or url_setting(context.evaluator, site.file, start)


def _chained_path(callee: Foreign, start: str) -> PartialStrings:
    """The path that the names in a chain spell out after the call `start`, as in `hc(url).api.posts[":id"].$get`."""
    segments: list[str] = []
    for step in (each for each in trail(callee.via) if type(each) is Foreign):
        name = step.name.rpartition(".")[2]
        if name == f"{start}()":
            break
        segments.insert(0, HOLE if name.endswith((")", "]")) or name.startswith(":") else name)
    return (("/" + "/".join(each for each in segments if each != "index"),),)


def _origin(context: FileContext, caller: Site | Origin, site: Site) -> Origin:
    if isinstance(caller, Site):
        return context.origin(caller, site)
    return Origin(caller.path, caller.owner, (*caller.evidence, *context.origin(site).evidence))
