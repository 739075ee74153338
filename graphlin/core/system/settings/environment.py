"""Names the variables from which a base class, such as Pydantic's `BaseSettings`, fills a field."""

from collections.abc import Callable, Sequence

from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Foreign, Literal, Site, Value, Values
from graphlin.core.system.settings.rules import EnvironmentFieldRule
from graphlin.core.system.strings import PartialStrings, SettingRef, plain


def environment_field(
    evaluator: Evaluator, rule: EnvironmentFieldRule, cls: Class, name: str, strings: Callable[[Values], PartialStrings]
) -> PartialStrings:
    """List the field's variables in the order that they are tried, and then any default that `Field(…)` gives it."""
    owners = [each for each in evaluator.members.lineage(cls) if type(each) is Class]
    declared = next(filter(None, (evaluator.members.own(each, name, each) for each in owners)), ())
    aliases = _first(evaluator, declared, rule.alias_options)
    aliases += tuple(each for site in _sites(aliases) for each in _arguments(evaluator, site))  # `AliasChoices(…)`
    prefixes = (
        _first(evaluator, evaluator.members.own(owner, holder, owner) or (), [option])
        for owner in owners
        for holder, _, option in (each.partition(".") for each in rule.prefix_options)
    )
    prefix = "".join(map(plain, strings(next(filter(None, prefixes), ()))[:1]))
    variables = [plain(string) for alias in aliases for string in strings((alias,))] or [prefix + name]
    defaults = (
        evaluator.calls.argument(site, 0, "default") for site in _sites(declared) if site.call.name in rule.field_calls
    )
    return (*((SettingRef(each),) for each in variables), *strings(next(defaults, ())))


def _sites(values: Values) -> list[Site]:
    return [each.site for each in values if type(each) is Foreign and each.site]


def _arguments(evaluator: Evaluator, site: Site) -> Values:
    return tuple(each for at in range(len(site.call.arguments)) for each in evaluator.calls.argument(site, at))


def _first(evaluator: Evaluator, holders: Values, options: Sequence[str]) -> Values:
    return next(filter(None, (_option(evaluator, each, name) for name in options for each in holders)), ())


def _option(evaluator: Evaluator, holder: Value, name: str) -> Values:
    """Read an option from a call's keywords, a dictionary or an inner class."""
    if type(holder) is Foreign:
        return evaluator.calls.argument(holder.site, None, name) if holder.site else ()
    if type(holder) is Literal:
        return containers.field(evaluator, holder, name) or ()
    return evaluator.members.of(holder, name)
