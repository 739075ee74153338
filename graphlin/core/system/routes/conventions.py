"""Gives paths to the actions that have none of their own, by patterns such as ASP.NET's `{controller}/{action}`."""

import re
from collections.abc import Iterator

from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.routes.findings import FoundRoute, RouteConvention
from graphlin.core.system.routes.rules import ConventionRule
from graphlin.core.system.strings import HOLE, plain

_PARAMETER = re.compile(r"\{\**(\w+)((?:[^{}]|\{\{|\}\})*+)\}")


def find_conventions(context: FileContext) -> Iterator[RouteConvention]:
    for match in context.matching(ConventionRule):
        site, rule = match.site, match.rule
        given = context.argument(site, rule.defaults)
        values = {name: context.texts.of(fields_of(context, given, name)) for name in ("controller", "action", "area")}
        values["area"] = context.strings(site, rule.area) or values["area"]
        defaults = tuple((name, plain(each[0])) for name, each in values.items() if each)
        for pattern in context.strings(site, rule.pattern) or ((rule.default_pattern or HOLE,),):
            yield RouteConvention(context.origin(site), pattern, defaults)


def conventional_path(route: FoundRoute, pattern: str, defaults: dict[str, str]) -> str | None:
    """The path at which a pattern reaches an action, if it does. Optional parameters that it ignores are left out."""
    tokens, named = dict(route.tokens), {found[1].lower() for found in _PARAMETER.finditer(pattern)}
    if HOLE in pattern and "controller" not in {*named, *defaults}:
        return f"{HOLE}/{plain(route.path)}"
    for name, value in tokens.items():
        if not (bool(value) if name in named else defaults.get(name, "").lower() == value.lower()):
            return None

    def filled(found: re.Match[str]) -> str:
        name, is_optional = found[1].lower(), found[2].endswith("?")
        return tokens.get(name, "" if is_optional and name not in route.parameters else f"{{{found[1]}}}")

    return _PARAMETER.sub(filled, pattern).rstrip("/")
