"""Recognises the read of a field that a framework fills from settings, such as `properties.getCatalog().getUrl()`."""

import re

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Index, Name, Result, Text, This
from graphlin.core.facts.file import FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Foreign, Frame, Instance, Literal, Value, Values
from graphlin.core.system.addresses import is_url_name
from graphlin.core.system.outline import last_name
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.settings.rules import Filled, SettingsBindingRule, SettingsFieldsRule
from graphlin.core.system.strings import PartialStrings, SettingRef, is_name

_STEPS = Limit(100, "steps from a settings object to its field")
FIELD = "<field>"
"""The start of the name of the `Foreign` value that stands for such a field."""
_SETTINGS_CLASS = re.compile(r"(config|configuration|conf|settings|options|properties|props|env)$", re.IGNORECASE)
_SETTINGS_OBJECT = re.compile(r"(?i)(config|configuration|conf|cfg|settings|env|environment)(_?service)?$")
_GETTER = re.compile(r"^[Gg]et(?=[A-Z])")
_TEXT_TYPE = re.compile(r"^@|(string|ur[il])>?\(\)$", re.IGNORECASE)


def field_key(cls: Class, path: str) -> str:
    """Make a placeholder setting name for a field of a settings class. It is later mapped to the real setting."""
    return f"field of {cls.definition.name}.{path}"


class SettingsFields:
    """Tells which field of a settings class an expression reads. Get it with `rules.derived(SettingsFields)`."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules.all(SettingsFieldsRule)
        joined = rules.joined(SettingsFieldsRule)
        self._wrappers, self._unwrapping = joined.wrappers, joined.unwrapped_by
        marks = (rule for rule in rules.all(SettingsBindingRule) if rule.fills is Filled.ANNOTATED_CLASS)
        self._marks = {name for rule in marks for name in rule.calls}

    def is_settings_class(self, cls: Class) -> bool:
        is_marked = any(cls.file.calls[each].name in self._marks for each in cls.definition.decorators)
        return is_marked or _SETTINGS_CLASS.search(cls.definition.name) is not None

    def read(
        self, evaluator: Evaluator, values: Values, file: FileFacts, written: Expression | None, frame: Frame | None
    ) -> Values:
        """If an expression such as `config.db.url` is a field filled from a setting, add that setting to its values."""
        if not (self._rules and all(map(self._may_be_text, values))):
            return values
        # The value of a field says only its type, so the way to it is read from the expression.
        names: list[str] = []
        keys: list[str] = []
        seen: set[int] = set()
        while id(written) not in seen and _STEPS.allows(len(seen)):
            seen.add(id(written))
            if type(written) is Result and not file.calls[written.call].arguments:
                written = file.calls[written.call].callee
            if type(written) is Attribute and type(written.base) is not This:
                names[:0] = () if written.name in self._unwrapping else (_GETTER.sub("", written.name),)
                written = written.base
                for value in evaluator.evaluate(file, written, frame) if names else ():
                    if cls := self._settings_class(value):
                        keys[:0] = (field_key(cls, ".".join(names)),)
            elif keys or (written := _assigned(evaluator, file, written)) is None:
                break
        return (*(Foreign(FIELD + key) for key in keys[:1]), *values)

    def _may_be_text(self, value: Value) -> bool:
        if type(value) is not Foreign:
            return type(value) is Literal
        return _TEXT_TYPE.search(value.name) is not None or any(name in value.name for name in self._wrappers)

    def _settings_class(self, value: Value) -> Class | None:
        if type(value) is Foreign and value.arguments and value.name.removesuffix("()").endswith(self._wrappers):
            return next((each for each in value.arguments[0] if type(each) is Class), None)
        return value.cls if type(value) is Instance and self.is_settings_class(value.cls) else None


def url_setting(evaluator: Evaluator, file: FileFacts, written: Expression | None) -> PartialStrings:
    """The setting that an unknown address is read from, going by how it is written: `config.search.url`."""
    if isinstance(written, Name | Attribute) and is_url_name(written.name):
        is_local = type(written) is Name or (type(written) is Attribute and type(written.base) is This)
        written = _assigned(evaluator, file, written) if is_local else written
    names: list[str] = []
    while isinstance(written, Result | Index | Attribute | Name) and _STEPS.allows(len(names)):
        if names and _SETTINGS_OBJECT.search(last_name(file, written)):
            is_telling = names[1:] or names[0].isupper() or not names[0].isidentifier() or _is_global(file, written)
            return ((SettingRef(".".join(names)),),) if is_telling else ()
        if isinstance(written, Result | Index):
            keys = written.keys if isinstance(written, Index) else file.calls[written.call].arguments
            name = "".join((each.value or "") if type(each) is Text else last_name(file, each) for each in keys[:1])
            written = written.base if isinstance(written, Index) else file.calls[written.call].callee
            if not keys:
                continue
            if not (name.isupper() or "." in name or ":" in name):
                break  # A plain key is more often that of a record which a user fills in.
            written = written.base if type(written) is Attribute and written.name.lower().startswith("get") else written
        else:
            name, written = _GETTER.sub("", written.name), written.base if isinstance(written, Attribute) else None
        if not is_name(name) or not (names or is_url_name(name)):
            break
        names.insert(0, name)
    return ()


def _is_global(file: FileFacts, written: Expression) -> bool:
    """Whether an expression names what a whole file shares. One object's `config` more often holds a user's input."""
    return type(written) is Name and all(file.bindings[each].owner == MODULE for each in written.bindings)


def _assigned(evaluator: Evaluator, file: FileFacts, written: Expression | None) -> Expression | None:
    """Find the first expression that is assigned to a variable, or to a field of the enclosing class."""
    indices: tuple[int, ...] = ()
    if type(written) is Name and written.bindings:
        indices = written.bindings
    elif isinstance(written, Name | Attribute):
        holder = written.base if isinstance(written, Attribute) else written
        scope = holder.definition if type(holder) is This else holder.owner if type(holder) is Name else MODULE
        while scope != MODULE and not file.definitions[scope].members:
            scope = file.definitions[scope].parent
        if scope != MODULE:
            indices = evaluator.project.member(file, file.definitions[scope], written.name) or ()
    return next(filter(None, (file.bindings[each].value for each in indices)), None)
