"""Reads what the project's classes and functions declare: their names, decorators, bases and methods."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from graphlin.core.extract.structs import IMPLEMENTS
from graphlin.core.facts.expressions import MODULE, Attribute, Result, Super
from graphlin.core.facts.file import Call, FileFacts, Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value, Values
from graphlin.core.system.file_context import FileContext
from graphlin.model.ids import NodeId


def ids_of(definitions: Iterable[Function | Class]) -> tuple[NodeId, ...]:
    return tuple(dict.fromkeys(code_id(each.file, each.index) for each in definitions))


def class_ids(values: Values) -> list[str]:
    """The ids of the classes among some values."""
    return [code_id(each.file, each.index) for each in values if type(each) is Class]


def short_name(code: Function | Class) -> str:
    """A definition's name without those of the definitions around it: `show` for `Users.show`."""
    return code.definition.name.rpartition(".")[2]


def class_or_self(value: Value) -> Value:
    """The class of one of the project's objects. Any other value is given back as it is."""
    return value.cls if type(value) is Instance else value


def class_around(code: Function | Class) -> Class | None:
    """The class in whose body a definition is written, if any."""
    parent = code.definition.parent
    return Class(code.file, parent) if parent != MODULE and code.file.definitions[parent].traits & Trait.CLASS else None


def written_decorator(file: FileFacts, decorator: Call) -> Call:
    """The call that takes a decorator's options: `task(name="a")` in `@task(name="a")`, or else the decorator."""
    return file.calls[decorator.callee.call] if type(decorator.callee) is Result else decorator


def decorator_sites(code: Function | Class) -> list[Site]:
    """The calls that a definition's decorators are written as, which is `get("/a")` for `@get("/a")`."""
    file = code.file
    return [Site(file, written_decorator(file, file.calls[index])) for index in code.definition.decorators]


def decorated_by_calls(context: FileContext) -> dict[Call, Values]:
    """What each call such as `app.get("/a")` is applied to, as a decorator or as in `app.get("/a")(show)`."""
    file, evaluator = context.file, context.evaluator
    applied = {
        file.calls[call.callee.call]: evaluator.evaluate(file, call.arguments[0])
        for call in file.calls
        if type(call.callee) is Result and call.arguments
    }
    return applied | {
        file.calls[callee.call]: (evaluator.defined(file, index),)
        for index, definition in enumerate(file.definitions)
        for decorator in definition.decorators
        if type(callee := file.calls[decorator].callee) is Result
    }


def derived_classes(context: FileContext) -> Iterator[Class]:
    """The file's classes that extend or implement something, apart from tests."""
    file = context.file
    for index, each in enumerate(file.definitions):
        has_bases = each.bases or (each.traits & Trait.CLASS and IMPLEMENTS + each.name in file.exports)
        if has_bases and not each.traits & Trait.TEST:
            yield Class(file, index)


def own_lineage(context: FileContext, cls: Class) -> list[Class]:
    """A class, and then those of the project's classes that it inherits from, nearest first."""
    return [each for each in context.evaluator.members.lineage(cls) if type(each) is Class]


def library_bases(context: FileContext, cls: Class) -> list[str]:
    """The whole names of the libraries' classes that a class inherits from, nearest first."""
    return [each.name for each in context.evaluator.members.lineage(cls) if type(each) is Foreign]


def class_member(context: FileContext, cls: Class, name: str) -> Values:
    """The values of a member that a class declares, or inherits from one of the project's classes."""
    members = context.evaluator.members
    return members.declared(members.lineage(cls), name, Instance(cls)) or ()


def methods_of(context: FileContext, cls: Class) -> list[Function]:
    """The methods that a class itself defines."""
    definitions = context.evaluator.project.whole(cls.file).definitions
    # Definitions are in source order, so those inside the class follow it without a break.
    inside = takewhile(lambda index: definitions[index].parent >= cls.index, range(cls.index + 1, len(definitions)))
    own = (index for index in inside if definitions[index].parent == cls.index)
    return [Function(cls.file, index) for index in own if not definitions[index].traits & Trait.CLASS]


def base_constructions(context: FileContext, instance: Instance) -> list[Site]:
    """The calls by which an object's constructor gives arguments to its base class."""
    evaluator = context.evaluator
    return [
        Site(function.file, call, evaluator.calls.frame(function, instance.site))
        for function in evaluator.calls.constructors(instance)
        for call in evaluator.project.body(function.file, function.definition)
        if type(call.callee.base if type(call.callee) is Attribute else call.callee) is Super
    ]
