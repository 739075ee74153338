"""Finds the classes and object literals that fit an interface without naming it, as Python and TypeScript allow."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Defined, Expression, Name, Record
from graphlin.core.facts.file import FileFacts, Trait, interface_key
from graphlin.core.limits import Limit
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Function, Instance, Values, code_in

NAMESAKES = Limit(100, "interfaces that are listed under one method")


def fitted_interfaces(evaluator: Evaluator, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
    """Pair each of a file's classes with the interfaces that it fits, and the line to cite."""
    project, members = evaluator.project, evaluator.members
    for index, definition in enumerate(file.definitions):
        if definition.traits & (Trait.CLASS | Trait.INTERFACE) != Trait.CLASS:
            continue
        cls = Class(file, index)
        methods = (name for name, at in (definition.members or {}).items() if _is_method(file, at))
        for entry in (each for name in methods for each in NAMESAKES.cut(project.lookup(interface_key(name)))):
            path, name, *asked = entry.split("\t")
            lineage = members.lineage(cls)
            if any(members.declared(lineage, each, Instance(cls)) is None for each in asked):
                continue
            home = project.file(path)
            if (
                home
                and path.endswith(".py") == file.path.endswith(".py")
                and (home is file or project.is_product(home))
            ):
                for at, each in enumerate(project.whole(home).definitions):
                    is_named = each.name == name and each.traits & Trait.CLASS
                    if is_named and each not in code_in(lineage) and _fits(evaluator, cls, Class(home, at)):
                        yield cls, Class(home, at), definition.start_line


def methods_of_literals(evaluator: Evaluator, file: FileFacts) -> Iterator[tuple[Function, Class]]:
    """Pair the methods of each object literal that is declared to be of an interface with that interface."""
    typed = [(each.declared, each.value) for each in file.bindings if each.declared]
    typed += ((each.declared, value) for each in file.definitions if each.declared for value in each.returns)
    members = evaluator.members
    for declared, value in typed:
        if written := _functions_in(file, value):
            for kind in (each for each in evaluator.instances(file, declared) if type(each) is Instance):
                for name, method in written.items():
                    for base in _methods(members.of(kind, name)):
                        owner = Class(base.file, base.definition.parent)
                        if owner.index >= 0 and owner.definition.traits & Trait.INTERFACE:
                            yield Function(file, method), owner


def _functions_in(file: FileFacts, value: Expression | None) -> dict[str, int]:
    """The functions that are written in an object literal and named after their keys."""
    if type(value) is Name and not value.name and value.bindings:
        value = file.bindings[value.bindings[0]].value
    pairs = zip(value.keys, value.values, strict=True) if type(value) is Record else ()
    functions = ((key, each.definition) for key, each in pairs if key and type(each) is Defined)
    return {key: at for key, at in functions if file.definitions[at].name.endswith(f".{key}")}


def _fits(evaluator: Evaluator, cls: Class, interface: Class) -> bool:
    """Whether a class has all of an interface's members, and its methods name their parameters alike."""
    members = evaluator.members
    parts = [each for each in members.lineage(interface) if type(each) is Class]
    for name in (name for each in parts for name in evaluator.project.members(each.file, each.definition)):
        if (offered := members.declared(members.lineage(cls), name, Instance(cls))) is None:
            return False
        for wanted in _methods(members.of(Instance(interface), name)):
            asked = _parameters(wanted)
            if not any(_parameters(each)[: len(asked)] == asked for each in _methods(offered)):
                return False
    return True


def _is_method(file: FileFacts, bindings: tuple[int, ...]) -> bool:
    return any(type(file.bindings[at].value) is Defined for at in bindings)


def _methods(values: Values) -> list[Function]:
    return [each for each in values if type(each) is Function]


def _parameters(function: Function) -> list[str]:
    return [each.name.lstrip("_") for each in function.definition.parameters]
