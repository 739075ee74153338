"""Recognises the read of a field that a framework fills from settings, such as `properties.getCatalog().getUrl()`."""

import re

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Name, Result, This
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Foreign, Frame, Instance, Value, Values

MAX_STEPS = 8
FIELD = "<field>"
"""Begins the name of the value that stands for such a field."""
_LANGUAGES = ("java", "csharp", "go")
_SETTINGS_CLASS = re.compile(r"(config|configuration|conf|settings|options|properties|props|env)$", re.IGNORECASE)
_OPTIONS = re.compile(r"IOptions(Snapshot|Monitor)?\(\)$")
_GETTER = re.compile(r"^[Gg]et(?=[A-Z])")
_UNWRAPPING = ("Value", "CurrentValue")


def field_key(cls: Class, path: str) -> str:
    return f"field of {cls.definition.name}.{path}"


def is_settings_class(cls: Class) -> bool:
    calls, definition = cls.file.calls, cls.definition
    is_marked = any(calls[each].name == "ConfigurationProperties" for each in definition.decorators)
    return is_marked or _SETTINGS_CLASS.search(definition.name) is not None


def field_read(evaluator: Evaluator, file: FileFacts, written: Expression | None, frame: Frame | None) -> Values:
    """The value of a field says only its type, so the way to it is read from the expression."""
    names: list[str] = []
    keys: list[str] = []
    for _ in range(MAX_STEPS if file.language in _LANGUAGES else 0):
        if type(written) is Result and not file.calls[written.call].arguments:
            written = file.calls[written.call].callee
        if type(written) is Attribute and type(written.base) is not This:
            names[:0] = () if written.name in _UNWRAPPING else (_GETTER.sub("", written.name),)
            written = written.base
            for value in evaluator.evaluate(file, written, frame) if names else ():
                if cls := _settings_class(evaluator, value):
                    keys[:0] = (field_key(cls, ".".join(names)),)
        elif keys or (written := _assigned(evaluator, file, written)) is None:
            break
    return tuple(Foreign(FIELD + key) for key in keys[:1])


def _settings_class(evaluator: Evaluator, value: Value) -> Class | None:
    if type(value) is Foreign and value.arguments and _OPTIONS.search(value.name):
        return next((each for each in value.arguments[0] if type(each) is Class), None)
    if type(value) is Instance:
        return value.cls if is_settings_class(value.cls) else None
    return None


def _assigned(evaluator: Evaluator, file: FileFacts, written: Expression | None) -> Expression | None:
    """What a variable, or a field of the class around it, is first given."""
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
