"""Finds the routes in Django's URL configurations and REST framework's routers, and the methods that views answer."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from graphlin.core.facts.expressions import Items, Spread, Template
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Module, Site, Value, Values, trail
from graphlin.core.system.call_values import making_calls
from graphlin.core.system.definitions import class_member, library_bases, short_name
from graphlin.core.system.dotted_names import is_module_named, module_named
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.guards import guards_in_options
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, keyword
from graphlin.core.system.routes.answers import decorators_of, routes_of
from graphlin.core.system.routes.arguments import first_text, readable
from graphlin.core.system.routes.django_views import (
    DETAIL_ACTIONS,
    LIST_ACTIONS,
    actions_of,
    answers_of,
    extra_actions,
    lookup_of,
)
from graphlin.core.system.routes.findings import ANY, FoundRoute, Mount, Router
from graphlin.core.system.routes.handlers import Answer, HandlerSearch
from graphlin.core.system.routes.paths import ParameterStyle, from_pattern
from graphlin.core.system.routes.routers import Routers
from graphlin.core.system.routes.rules import (
    RouterRule,
    UrlIncludeRule,
    UrlPatternRule,
    ViewsetRule,
)
from graphlin.core.system.settings.rules import SettingsModuleRule
from graphlin.core.system.strings import PartialString, plain

NESTING = Limit(100, "lists of URL patterns, one inside another")
PATTERNS = Limit(100_000, "URL patterns")
_STYLE = ParameterStyle.TYPE_FIRST
_ROUTE, _VIEW = ArgumentPlace(0, ("route", "regex", "prefix")), ArgumentPlace(1, ("view", "viewset"))
_BASENAME = ArgumentPlace(2, ("basename", "base_name"))
_PARENT_PREFIX = ArgumentPlace(1, ("parent_prefix",))


def find_django(context: FileContext) -> Iterator[FoundRoute | Mount]:
    file = context.file
    if "urlpatterns" in file.exports and context.rules.all(UrlPatternRule):
        given = (context.texts.module_setting(rule, "ROOT_URLCONF") for rule in context.rules.all(SettingsModuleRule))
        roots = [plain(each) for values in given for each in context.texts.of(values)]
        is_root = not roots or any(is_module_named(file.path, root) for root in roots)
        patterns = context.evaluator.export(file, "urlpatterns") or ()
        app_name = containers.constant(context.evaluator.export(file, "app_name") or ())
        own = Router(file.path, is_served=is_root, namespace=str(app_name or ""))
        yield from _UrlPatterns(context, own).walk(patterns, (), None, 0)
    for pattern in context.matching(UrlPatternRule):  # Such as those of an admin's `get_urls`, or a plugin's.
        found = _UrlPatterns(context, Router("", is_served=False)).pattern(pattern.site, pattern.rule, (), 0)
        yield from (replace(each, is_loose=True) for each in found if type(each) is FoundRoute and each.handlers)
    for match in context.matching(ViewsetRule):
        router = Routers(context).of_value(match.callee)
        for viewset in context.argument(match.site, _VIEW):
            if router is not None and type(viewset) is Class:
                slash, parents = _slash(context, match.callee), _parents(context, match.callee)
                yield from _viewset_routes(context, match.site, router, viewset, slash, parents)
    matched = {each.site for each in context.matching(ViewsetRule)}
    for site in context.named(context.rules.table(ViewsetRule).by_name):  # The router may be of unknown type.
        for viewset in context.argument(site, _VIEW) if site not in matched else ():
            if type(viewset) is Class and any(each.endswith("ViewSet") for each in library_bases(context, viewset)):
                yield from _viewset_routes(context, site, Router("", is_served=False), viewset, "/")


def _slash(context: FileContext, register: Foreign) -> str:
    """The trailing slash of a router's paths, which is empty if it was made with `trailing_slash=False`."""
    made = next(iter(making_calls(trail(register))), None)
    return "" if made and _is_off(context, made, keyword("trailing_slash")) else "/"


def _is_off(context: FileContext, site: Site, switch: ArgumentPlace) -> bool:
    """Whether a call passes `False`, which has no value here, for an option that is on by default."""
    return any(each in (site.call.keywords or ()) for each in switch.keywords) and not context.argument(site, switch)


class _UrlPatterns:
    """Walks one module's `urlpatterns`, through nested lists and `include`."""

    def __init__(self, context: FileContext, router: Router) -> None:
        self._context = context
        self._router = router
        self._seen: set[tuple[Value, PartialString]] = set()

    def walk(self, values: Values, prefix: PartialString, at: Site | None, depth: int) -> Iterator[FoundRoute | Mount]:
        for value in values:
            if (value, prefix) not in self._seen and NESTING.allows(depth) and PATTERNS.allows(len(self._seen)):
                self._seen.add((value, prefix))
                yield from self._entry(value, prefix, at, depth + 1)

    def _entry(self, value: Value, prefix: PartialString, at: Site | None, depth: int) -> Iterator[FoundRoute | Mount]:
        context = self._context
        if type(value) is Literal and isinstance(value.expression, Items | Template) and not self._key(value):
            held = value.expression.items if isinstance(value.expression, Items) else value.expression.holes
            for item in held:
                inner = context.evaluator.evaluate(value.file, item.base if type(item) is Spread else item, value.frame)
                is_app_name = item is not held[0] and containers.constant(inner) is not None
                yield from () if is_app_name else self.walk(inner, prefix, at, depth)
        elif pattern := context.made_by(value, UrlPatternRule):
            yield from self.pattern(pattern.site, pattern.rule, prefix, depth)
        elif include := context.made_by(value, UrlIncludeRule):
            if include.rule.prefix and not _is_off(context, include.site, include.rule.prefix_switch):
                prefix = (*prefix, include.rule.prefix)
            for position in range(len(include.site.call.arguments) if include.rule.every_argument else 1):
                included = context.argument(include.site, ArgumentPlace(position))
                found, name = self.walk(included, prefix, include.site, depth), self._namespace(include.site, included)
                yield from (replace(each, namespaces=(name, *each.namespaces)) if name else each for each in found)
        elif child := self._key(value):
            made = next(iter(making_calls(trail(value))), at)
            if site := at or made:
                yield Mount(context.origin(site), self._router, child, prefix)

    def _namespace(self, include: Site, included: Values) -> str:
        """The namespace that `include` is given, or else the application's name in `include((patterns, "app"))`."""
        evaluator = self._context.evaluator
        pairs = (containers.laid_out(evaluator, each) or () for each in included)
        names = (containers.constant(evaluator.evaluate(*pair[1])) for pair in pairs if len(pair) == 2)
        return first_text(self._context, include, keyword("namespace")) or str(next(filter(None, names), ""))

    def _key(self, value: Value) -> str | None:
        """Identify the routes that an `include(…)` refers to, given a module, its dotted name or a router's `urls`."""
        if type(value) is Module:
            return value.file.path
        if type(value) is Literal and type(value.expression) is not Items:
            names = [plain(each) for each in self._context.texts.of((value,))]
            return file.path if len(names) == 1 and (file := module_named(self._context, names[0])) else None
        is_urls = type(value) is Foreign and value.name.endswith(".urls")
        return router.key if is_urls and (router := Routers(self._context).of_value(value)) else None

    def pattern(
        self, site: Site, rule: UrlPatternRule, prefix: PartialString, depth: int
    ) -> Iterator[FoundRoute | Mount]:
        context = self._context
        views = context.argument(site, _VIEW)
        for written in readable(context.strings(site, _ROUTE)):
            path = (*prefix, *((from_pattern(plain(written)),) if rule.regex else written))
            if any(type(view) is Foreign and view.name.endswith(("include()", ".urls")) for view in views):
                yield from self.walk(views, path, site, depth)
                continue
            search, wrappers = HandlerSearch(context, site), site.frame.stack if site.frame else ()
            written_view = next(iter(site.call.arguments[1:2]), None)
            by_verb = [each for call in wrappers[:1] for each in search.among(call) if each.verb]
            found = by_verb or search.of(views) or search.of_handler(site.file, written_view, site.frame)
            found = found or [Answer(each.cls) for each in views if type(each) is Instance]  # Such as a feed.
            origin = context.origin(*wrappers[:1], site)
            name = first_text(context, site, keyword("name"))
            route = FoundRoute(origin, self._router, ANY, path, (), _STYLE, adds_slashes=False, name=name)
            yield from routes_of(context, route, answers_of(context, views, found))


def _viewset_routes(
    context: FileContext, site: Site, router: Router, viewset: Class, slash: str, parents: str = ""
) -> Iterator[FoundRoute]:
    actions, route = actions_of(context, viewset), FoundRoute(context.origin(site), router, ANY, (), (), _STYLE)
    basename = first_text(context, site, _BASENAME) or _model_name(context, viewset)
    for written in readable(context.strings(site, _ROUTE)):
        base = parents + from_pattern(plain(written))
        detail = f"{base}/{{{lookup_of(context, viewset)}}}"
        for path, table, ending in ((base, LIST_ACTIONS, "list"), (detail, DETAIL_ACTIONS, "detail")):
            answers = {verb: [Answer(actions[name], source=viewset)] for name, verb in table.items() if name in actions}
            yield from routes_of(
                context, replace(route, path=(f"{path}{slash}",), name=f"{basename}-{ending}"), answers
            )
        for function, is_detail, name, ending, methods in extra_actions(context, viewset):
            path = f"{detail if is_detail else base}/{from_pattern(name)}{slash}"
            options = (guards_in_options(context, each) for _, each in decorators_of(function) if each)
            answer = Answer(function, guards=tuple(chain.from_iterable(options)))
            answers = {verb: [answer] for verb in methods}
            yield from routes_of(context, replace(route, path=(path,), name=f"{basename}-{ending}"), answers)


def _model_name(context: FileContext, viewset: Class) -> str:
    """The name of the model that a viewset's `queryset` is of, with which its routes' names begin by default."""
    steps = (step for each in class_member(context, viewset, "queryset") for step in trail(each))
    return next((short_name(each).lower() for each in steps if type(each) is Class), "")


def _parents(context: FileContext, register: Foreign) -> str:
    """The path above a nested router's routes, such as `domains/{domain_pk}/`."""
    path = ""
    callee: Value = register
    for made in context.made_along((register,), ViewsetRule):  # As in `register("a", A).register("b", B)`.
        names = context.strings(made.site, _ROUTE) if made.rule.nests else ()
        path = "".join(f"{from_pattern(plain(each))}/{{parent}}/" for each in names[:1]) + path
    seen: set[Site] = set()
    while made_as := next(context.made_along((callee,), RouterRule), None):
        site, above = made_as.site, context.argument(made_as.site, FIRST)
        names, lookups = context.strings(site, _PARENT_PREFIX), context.strings(site, keyword("lookup"))
        if site in seen or not (names and above and type(callee := above[0]) is Foreign):
            break
        seen.add(site)
        path = f"{from_pattern(plain(names[0]))}/{{{plain(lookups[0]) if lookups else 'nested'}_pk}}/{path}"
    return path
