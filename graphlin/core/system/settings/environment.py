"""Names the variables from which a base class, such as Pydantic's `BaseSettings`, fills a field."""

from collections.abc import Callable, Sequence

from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Value, Values
from graphlin.core.system.settings.rules import EnvironmentFieldRule
from graphlin.core.system.strings import PartialStrings, SettingRef, plain


def environment_field(
    evaluator: Evaluator,
    rule: EnvironmentFieldRule,
    settings: Value,
    path: Sequence[str],
    strings: Callable[[Values], PartialStrings],
) -> PartialStrings:
    """List a field's variables in the order that they are tried, and then any default that `Field(…)` gives it.

    `path` has more than one name for a field of a nested model.
    """
    owners = _owners(evaluator, settings)
    prefix, delimiter = (
        "".join(map(plain, strings(_setting(evaluator, owners, options))[:1]))
        for options in (rule.prefix_options, rule.delimiter_options)
    )
    variables: list[str] = []
    whole: list[str] = []  # The variables that may hold a nested model as JSON, and so replace its defaults.
    defaults: Values = ()
    for name in path:
        declared = next(filter(None, (_declared(evaluator, each, name) for each in owners)), ())
        aliases = _first(evaluator, tuple(each for each in declared if type(each) is not Instance), rule.alias_options)
        aliases += tuple(each for site in _sites(aliases) for each in _arguments(evaluator, site))  # `AliasChoices(…)`
        names = [plain(string) for alias in aliases for string in strings((alias,))]
        if not declared:
            return ()
        whole = whole or variables
        nested = [outer + delimiter + each for outer in variables[:1] for each in names or [name]]
        variables = nested or names or [prefix + name]
        models = (each.site for each in defaults if type(each) is Instance and each.site)
        given = next(filter(None, (evaluator.calls.argument(site, None, name) for site in models)), ())
        fields = (site for site in _sites(declared) if site.call.name in rule.field_calls)
        defaults = given or next((evaluator.calls.argument(site, 0, "default") for site in fields), ())
        defaults += tuple(each for each in declared if type(each) is Instance or (len(path) > 1 and not defaults))
        owners = next((_owners(evaluator, each.cls) for each in defaults if type(each) is Instance), [])
    variables = variables + whole if delimiter else whole or variables
    return () if owners else (*((SettingRef(each),) for each in variables), *strings(defaults))


def _owners(evaluator: Evaluator, cls: Value) -> list[Class]:
    return [each for each in evaluator.members.lineage(cls) if type(each) is Class] if type(cls) is Class else []


def _declared(evaluator: Evaluator, cls: Class, name: str) -> Values:
    """A field's values. Those of a nested model are of its type alone, so what is assigned to it is added."""
    values = evaluator.members.own(cls, name, cls) or ()
    indices = evaluator.project.member(cls.file, cls.definition, name) if Instance in map(type, values) else None
    return (*(evaluator.evaluate(cls.file, cls.file.bindings[indices[0]].value) if indices else ()), *values)


def _setting(evaluator: Evaluator, owners: Sequence[Class], options: Sequence[str]) -> Values:
    """Read one of the class's own options, such as `model_config.env_prefix`."""
    found = (
        _first(evaluator, evaluator.members.own(owner, holder, owner) or (), [option])
        for owner in owners
        for holder, _, option in (each.partition(".") for each in options)
    )
    return next(filter(None, found), ())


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
