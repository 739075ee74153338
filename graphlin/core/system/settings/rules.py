"""The `[[settings.*]]` and `[[strings.*]]` rules of a pack. `docs/packs/settings.md` explains each key."""

from enum import StrEnum

from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, CallRule, Rule


class SettingReadRule(CallRule):
    """A call that returns an environment variable or another setting."""

    key: ArgumentPlace = ArgumentPlace(0, ("key",))
    default: ArgumentPlace = ArgumentPlace(1, ("default", "defaultValue"))
    prefix: str = ""


class SettingSourceRule(Rule):
    """Objects and annotations from which code takes settings without a call. Each is given by how its name ends."""

    attributes_of: tuple[str, ...] = ()
    items_of: tuple[str, ...] = ()
    annotations: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    section_value: str = ""


class SettingsModuleRule(Rule):
    """A library's object whose attributes are those of one of the project's Python modules."""

    name: str
    files: tuple[str, ...]


class Filled(StrEnum):
    """What it is that a `SettingsBindingRule` ties to settings."""

    ANNOTATED_CLASS = "annotated-class"
    TYPE_ARGUMENT = "type-argument"
    FACTORY_RESULTS = "factory-results"
    UPPER_CASE_ATTRIBUTES = "upper-case-attributes"


class SettingsBindingRule(CallRule):
    """A call or an annotation that ties a class's fields, or a factory's keys, to settings."""

    fills: Filled
    source: ArgumentPlace = FIRST
    prefix: ArgumentPlace | None = None


class SettingsFieldsRule(Rule):
    """Has the fields of settings classes followed to their settings, and says how they are wrapped or tagged."""

    wrappers: tuple[str, ...] = ()
    unwrapped_by: tuple[str, ...] = ()
    variable_tags: tuple[str, ...] = ()
    key_tags: tuple[str, ...] = ()
    default_tags: tuple[str, ...] = ()


class AutomaticSettingRule(Rule):
    """Settings that a framework reads by itself, so that they count though no line of code names them."""

    keys: tuple[str, ...]
    read_in: tuple[str, ...] = ()
    only_in: tuple[str, ...] = ()


class StringFunctionRule(CallRule):
    """A call that returns the text of its receiver, or of some of its arguments joined."""

    arguments: tuple[ArgumentPlace, ...] = ()
    separator: str = ""
    default: ArgumentPlace | None = None


class ArgumentHolder(Rule):
    """Patterns for the calls whose result stands for their first argument, such as `List.of("orders")`."""

    callees: tuple[str, ...] = ()
