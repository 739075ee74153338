"""The `[[settings.*]]` and `[[strings.*]]` rules of a pack. `docs/packs/settings.md` explains each key."""

from enum import StrEnum

from attrs import frozen

from graphlin.core.system.packs.calls import ArgumentPlace, CallRule


@frozen(kw_only=True)
class SettingReadRule(CallRule):
    """A call that returns an environment variable or another setting."""

    key: ArgumentPlace = ArgumentPlace(0, ("key",))
    default: ArgumentPlace = ArgumentPlace(1, ("default", "defaultValue"))
    prefix: str = ""


@frozen(kw_only=True)
class SettingSourceRule:
    """Objects and annotations from which code takes settings without a call. Each is given by how its name ends."""

    attributes_of: tuple[str, ...] = ()
    items_of: tuple[str, ...] = ()
    annotations: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    section_value: str = ""


@frozen(kw_only=True)
class SettingsModuleRule:
    """A library's object whose attributes are those of one of the project's Python modules."""

    name: str
    files: tuple[str, ...]


class Filled(StrEnum):
    """What it is that a `SettingsBindingRule` ties to settings."""

    ANNOTATED_CLASS = "annotated-class"
    TYPE_ARGUMENT = "type-argument"
    FACTORY_RESULTS = "factory-results"
    UPPER_CASE_ATTRIBUTES = "upper-case-attributes"


@frozen(kw_only=True)
class SettingsBindingRule(CallRule):
    """A call or an annotation that ties a class's fields, or a factory's keys, to settings."""

    fills: Filled
    source: ArgumentPlace = ArgumentPlace(0)
    prefix: ArgumentPlace | None = None


@frozen(kw_only=True)
class SettingsFieldsRule:
    """Has the fields of settings classes followed to their settings, and says how they are wrapped or tagged."""

    wrappers: tuple[str, ...] = ()
    unwrapped_by: tuple[str, ...] = ()
    variable_tags: tuple[str, ...] = ()
    key_tags: tuple[str, ...] = ()
    default_tags: tuple[str, ...] = ()


@frozen(kw_only=True)
class AutomaticSettingRule:
    """Settings that a framework reads by itself, so that they count though no line of code names them."""

    keys: tuple[str, ...]
    read_in: tuple[str, ...] = ()
    only_in: tuple[str, ...] = ()


@frozen(kw_only=True)
class GatewayRule:
    """Settings that hold the addresses to which a gateway forwards requests."""

    keys: tuple[str, ...]


@frozen(kw_only=True)
class StringFunctionRule(CallRule):
    """A call that returns the text of its receiver, or of some of its arguments joined."""

    arguments: tuple[ArgumentPlace, ...] = ()
    separator: str = ""
    default: ArgumentPlace | None = None
