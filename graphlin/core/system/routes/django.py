"""Finds the routes in Django's URL configurations, and in the routers of Django REST framework."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Items, Spread, Template
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Literal, Module, Site, Value, Values, trail
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.calls import ArgumentPlace
from graphlin.core.system.routes.findings import FoundRoute, Mount, Router
from graphlin.core.system.routes.handlers import ids_of, unwrapped
from graphlin.core.system.routes.paths import from_pattern
from graphlin.core.system.routes.routers import Routers
from graphlin.core.system.routes.rules import UrlIncludeRule, UrlPatternRule, ViewsetRule
from graphlin.core.system.routes.views import (
    DETAIL_ACTIONS,
    LIST_ACTIONS,
    actions_of,
    answers_of,
    extra_actions,
    lookup_of,
)
from graphlin.core.system.settings.rules import SettingsModuleRule
from graphlin.core.system.strings import PartialString, plain

MAX_DEPTH = 12
_ROUTE, _VIEW = ArgumentPlace(0, ("route", "regex", "prefix")), ArgumentPlace(1, ("view", "viewset"))


def find_django(context: FileContext) -> Iterator[FoundRoute | Mount]:
    file = context.file
    if "urlpatterns" in file.exports and context.rules.all(UrlPatternRule):
        given = (context.texts.module_setting(rule, "ROOT_URLCONF") for rule in context.rules.all(SettingsModuleRule))
        roots = [plain(each) for values in given for each in context.texts.of(values)]
        is_root = not roots or any(_is_module(file.path, root) for root in roots)
        patterns = context.evaluator.export(file, "urlpatterns") or ()
        yield from _UrlPatterns(context, Router(file.path, is_served=is_root)).walk(patterns, (), None, 0)
    for match in context.matching(ViewsetRule):
        router = Routers(context).of_value(match.callee)
        for viewset in context.argument(match.site, _VIEW):
            if router is not None and type(viewset) is Class:
                yield from _viewset_routes(context, match.site, router, viewset, _slash(context, match.callee))


def _slash(context: FileContext, register: Foreign) -> str:
    """The trailing slash of a router's paths, which is empty if it was made with `trailing_slash=False`."""
    made = next((each.site for each in trail(register) if type(each) is Foreign and each.site), None)
    is_given = made is not None and "trailing_slash" in (made.call.keywords or ())
    return "" if made and is_given and not context.argument(made, ArgumentPlace(None, ("trailing_slash",))) else "/"


def _is_module(path: str, dotted: str) -> bool:
    return f"/{path}".removesuffix(".py").removesuffix("/__init__").endswith(f"/{dotted.replace('.', '/')}")


class _UrlPatterns:
    """Walks one module's `urlpatterns`, through nested lists and `include`."""

    def __init__(self, context: FileContext, router: Router) -> None:
        self._context = context
        self._router = router
        self._seen: set[tuple[Value, PartialString]] = set()

    def walk(self, values: Values, prefix: PartialString, at: Site | None, depth: int) -> Iterator[FoundRoute | Mount]:
        for value in values if depth < MAX_DEPTH else ():
            if (value, prefix) not in self._seen:
                self._seen.add((value, prefix))
                yield from self._entry(value, prefix, at, depth + 1)

    def _entry(self, value: Value, prefix: PartialString, at: Site | None, depth: int) -> Iterator[FoundRoute | Mount]:
        context = self._context
        if type(value) is Literal and isinstance(value.expression, Items | Template):
            held = value.expression.items if isinstance(value.expression, Items) else value.expression.holes
            for item in held:
                inner = context.evaluator.evaluate(value.file, item.base if type(item) is Spread else item, value.frame)
                is_app_name = item is not held[0] and containers.constant(inner) is not None
                yield from () if is_app_name else self.walk(inner, prefix, at, depth)
        elif pattern := context.made_by(value, UrlPatternRule):
            yield from self._pattern(pattern.site, pattern.rule, prefix, depth)
        elif include := context.made_by(value, UrlIncludeRule):
            for position in range(len(include.site.call.arguments) if include.rule.every_argument else 1):
                yield from self.walk(
                    context.argument(include.site, ArgumentPlace(position)), prefix, include.site, depth
                )
        elif child := self._key(value):
            made = next((each.site for each in trail(value) if type(each) is Foreign and each.site), at)
            if site := at or made:
                yield Mount(context.origin(site), self._router, child, prefix)

    def _key(self, value: Value) -> str | None:
        """The key of the router that is included: a module, a module's dotted name, or a router's `urls`."""
        if type(value) is Module:
            return value.file.path
        if isinstance(dotted := containers.constant((value,)), str):
            project, last = self._context.evaluator.project, dotted.rpartition(".")[2]
            paths = [
                f"{home}/{last}{end}".lstrip("/")
                for home in project.lookup(f"py:{last}")
                for end in (".py", "/__init__.py")
            ]
            found = [path for path in paths if _is_module(path, dotted) and project.file(path)]
            return min(
                found,
                key=lambda path: (path.partition("/")[0] != self._router.key.partition("/")[0], len(path)),
                default=None,
            )
        router = (
            Routers(self._context).of_value(value) if type(value) is Foreign and value.name.endswith(".urls") else None
        )
        return router.key if router else None

    def _pattern(
        self, site: Site, rule: UrlPatternRule, prefix: PartialString, depth: int
    ) -> Iterator[FoundRoute | Mount]:
        context = self._context
        views = context.argument(site, _VIEW)
        for written in context.strings(site, _ROUTE)[:1]:
            path = (*prefix, *((from_pattern(plain(written)),) if rule.regex else written))
            if any(type(view) is Foreign and view.name.endswith(("include()", ".urls")) for view in views):
                yield from self.walk(views, path, site, depth)
                continue
            for method, handlers in answers_of(context, views, unwrapped(context, views)).items():
                yield FoundRoute(context.origin(site), self._router, method, path, ids_of(handlers))


def _viewset_routes(
    context: FileContext, site: Site, router: Router, viewset: Class, slash: str
) -> Iterator[FoundRoute]:
    actions, origin = actions_of(context, viewset), context.origin(site)
    for written in context.strings(site, _ROUTE)[:1]:
        base = from_pattern(plain(written))
        detail = f"{base}/{{{lookup_of(context, viewset)}}}"
        for path, table in ((base, LIST_ACTIONS), (detail, DETAIL_ACTIONS)):
            for name, method in table.items():
                if name in actions:
                    yield FoundRoute(origin, router, method, (f"{path}{slash}",), ids_of([actions[name]]))
        for function, is_detail, name, methods in extra_actions(context, viewset):
            path = f"{detail if is_detail else base}/{from_pattern(name)}{slash}"
            yield from (FoundRoute(origin, router, method, (path,), ids_of([function])) for method in methods)
