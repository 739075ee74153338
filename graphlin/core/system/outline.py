"""An index of one file, by which the recognisers find the few calls and bindings that they have to look into."""

from collections.abc import Mapping

from msgspec import Struct

from graphlin.core.facts.expressions import Attribute, Either, Expression, Name, Record, Result, Template, Text, This
from graphlin.core.facts.file import Call, FileFacts
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Function, Values
from graphlin.core.system.addresses import is_url_name


class Outline(Struct):
    """Indexes a file's calls and assignments for the recognisers. An "own call" is one into the project's code."""

    texts: list[int]
    """The bindings that may hold text, because it is written there or an annotation may fill it."""
    written: dict[str, list[int]] = {}
    """Calls by their last names as written."""
    foreign: dict[str, list[tuple[int, str]]] = {}
    """Calls into libraries, each with its callee's whole name, by the last part of that name."""
    functions: dict[str, list[int]] = {}
    """Own calls of functions, by their last names as written."""
    classes: list[int] = []
    """Own calls that construct a class."""
    given_names: dict[str, list[int]] = {}
    """Own calls, by the name of each variable or field that they pass."""
    given_data: list[int] = []
    """Own calls with text or a record for an argument."""
    given_urls: list[int] = []
    """Own calls with an argument that is named like a web address."""


def outline_of(file: FileFacts, callees: Mapping[int, Values]) -> Outline:
    outline = Outline([])
    for index, binding in enumerate(file.bindings):
        value = binding.value.options[-1] if type(binding.value) is Either else binding.value
        if type(value) is Text or type(value) is Template or binding.decorators:
            outline.texts.append(index)
    for index, values in callees.items():
        call, first = file.calls[index], type(values[0]) if values else None
        outline.written.setdefault(call.name, []).append(index)
        if first is Function or first is Class:
            (outline.classes if first is Class else outline.functions.setdefault(call.name, [])).append(index)
            _add_arguments(outline, file, index, call)
        for callee in values:
            if type(callee) is Foreign:
                outline.foreign.setdefault(callee.name.rpartition(".")[2], []).append((index, callee.name))
    return outline


def last_name(file: FileFacts, expression: Expression | None) -> str:
    """The name of the variable or field that an expression reads, or of the function that it calls."""
    if type(expression) is Name or type(expression) is Attribute:
        return expression.name
    return file.calls[expression.call].name if type(expression) is Result else ""


def is_named_url(file: FileFacts, expression: Expression | None) -> bool:
    """Whether an expression is named like a web address, or is made of one, as `URL.format(id)` and `str(url)` are."""
    if type(expression) is not Result:
        return (type(expression) is Name or type(expression) is Attribute) and is_url_name(expression.name)
    call = file.calls[expression.call]
    inner = (call.callee.base, *call.arguments[:1]) if type(call.callee) is Attribute else call.arguments[:1]
    return is_url_name(call.name) or any(type(each) is not Result and _is_url_itself(file, each) for each in inner)


def _is_url_itself(file: FileFacts, expression: Expression | None) -> bool:
    return last_name(file, expression).lower().endswith(("url", "uri", "endpoint"))


def _add_arguments(outline: Outline, file: FileFacts, index: int, call: Call) -> None:
    is_given_data = is_given_url = False
    for argument in arguments_of(call):
        if type(argument) is Name or (type(argument) is Attribute and type(argument.base) is This):
            outline.given_names.setdefault(argument.name, []).append(index)
        is_given_data |= type(argument) in (Text, Template, Record)
        is_given_url |= is_named_url(file, argument)
    if is_given_url:
        outline.given_urls.append(index)
    if is_given_data:
        outline.given_data.append(index)
