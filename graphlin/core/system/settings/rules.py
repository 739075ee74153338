"""The `[[settings.*]]` and `[[strings.*]]` rules of a pack. `docs/packs/settings.md` explains each key."""

from enum import StrEnum

from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, CallRule, Rule

ANY_KEY = "<prefix>"
"""Begins the key of a finding that each variable with some prefix also sets the setting named by the rest."""
NESTED = "<nested>"
"""Begins the key of a finding that a settings class's field is filled as a part of another class."""


class SettingReadRule(CallRule):
    """A call that returns an environment variable or another setting."""

    key: ArgumentPlace = ArgumentPlace(0, ("key",))
    default: ArgumentPlace = ArgumentPlace(1, ("default", "defaultValue"))
    prefix: str = ""


class SettingSourceRule(Rule):
    """A rule that names what code reads settings from without a call, such as `process.env` or `@Value`."""

    attributes_of: tuple[str, ...] = ()
    items_of: tuple[str, ...] = ()
    annotations: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    section_value: str = ""
    exact: tuple[str, ...] = ()


class EnvironmentFieldRule(Rule):
    """A rule for the options that name the variable of a field which a base class fills, as Pydantic's does."""

    field_calls: tuple[str, ...] = ()
    alias_options: tuple[str, ...] = ()
    prefix_options: tuple[str, ...] = ()
    delimiter_options: tuple[str, ...] = ()


class SettingsModuleRule(Rule):
    """A rule for an object such as `django.conf.settings`, whose attributes come from a module of the project."""

    name: str
    files: tuple[str, ...]


class Filled(StrEnum):
    """Says what a framework fills from settings, such as the annotated class or a call's type argument."""

    ANNOTATED_CLASS = "annotated-class"
    TYPE_ARGUMENT = "type-argument"
    FACTORY_RESULTS = "factory-results"
    UPPER_CASE_ATTRIBUTES = "upper-case-attributes"
    PREFIXED_VARIABLES = "prefixed-variables"


class SettingsBindingRule(CallRule):
    """A rule for a call or annotation that fills an object from settings, such as `@ConfigurationProperties`."""

    fills: Filled
    source: ArgumentPlace = FIRST
    prefix: ArgumentPlace | None = None


class SettingsFieldsRule(Rule):
    """A rule that turns on tracing of settings classes' fields, and names their wrappers (`IOptions`) and tags."""

    wrappers: tuple[str, ...] = ()
    unwrapped_by: tuple[str, ...] = ()
    variable_tags: tuple[str, ...] = ()
    key_tags: tuple[str, ...] = ()
    default_tags: tuple[str, ...] = ()
    prefix_tags: tuple[str, ...] = ()
    path_tags: tuple[str, ...] = ()


class AutomaticSettingRule(Rule):
    """Settings that a framework reads by itself, so that they count though no line of code names them."""

    keys: tuple[str, ...]
    read_in: tuple[str, ...] = ()
    only_in: tuple[str, ...] = ()


class StringFunctionRule(CallRule):
    """A rule for calls that pass text through or join it, such as `url.strip()` or `urljoin(base, path)`."""

    arguments: tuple[ArgumentPlace, ...] = ()
    separator: str = ""
    default: ArgumentPlace | None = None
    resolves_url: bool = False
    formats_from: int | None = None
    template: str = ""
    joins_path: bool = False


class ArgumentHolder(Rule):
    """A rule for calls that only wrap their first argument, so that `List.of("orders")` is read as `"orders"`."""

    callees: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
