"""Finds the interfaces that a Go type satisfies, by having each of their methods with the same signature."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, takewhile
from posixpath import dirname

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.languages.go.names import result_name
from graphlin.core.languages.go.packages import Packages, interfaces_key, methods_key
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.resolver import Folder
from graphlin.core.link.values import Class, Foreign, Function, Instance, Values


def satisfied_interfaces(
    evaluator: Evaluator, packages: Packages, file: FileFacts
) -> Iterator[tuple[Class, Class, int]]:
    """Pair a file's types with the interfaces that they satisfy, in its own package and those that it imports."""
    # An edge to an interface of any other package would invent a dependency.
    lookup, home = evaluator.project.lookup, dirname(file.path)
    types = [
        (Class(file, index), set(lookup(methods_key(home, each.name))))
        for index, each in enumerate(file.definitions)
        if each.parent == MODULE and each.traits & (Trait.CLASS | Trait.INTERFACE) == Trait.CLASS
    ]
    imported = [packages.locate(file.path, each.specifier) for each in file.imports if types and not each.member]
    folders = [home, *(each.path for each in imported if type(each) is Folder)] if types else []
    for folder in dict.fromkeys(folders):
        for name, *methods in map(str.split, lookup(interfaces_key(folder))):
            candidates = [cls for cls, own in types if not own.isdisjoint(methods)]
            for declarer in packages.declaring(folder, name, file if folder == home else None) if candidates else ():
                for interface in evaluator.export(declarer, name) or ():
                    for cls in candidates:
                        if type(interface) is Class and _satisfies(evaluator, cls, interface):
                            yield cls, interface, cls.definition.start_line


def _satisfies(evaluator: Evaluator, cls: Class, interface: Class) -> bool:
    for part in evaluator.members.lineage(interface):
        if type(part) is not Class:
            return False  # What a library's interface asks for is not known.
        is_near = dirname(part.file.path) == dirname(cls.file.path)
        for name in evaluator.project.members(part.file, part.definition):
            wanted = _signatures(evaluator, evaluator.members.own(part, name, Instance(part)) or ())
            offered = _signatures(evaluator, evaluator.members.of(Instance(cls), name))
            if wanted.isdisjoint(offered) or not (is_near or name[0].isupper()):
                return False
    return True


def _signatures(evaluator: Evaluator, methods: Values) -> set[object]:
    return {_signature(evaluator, each) for each in methods if type(each) is Function}


def _signature(evaluator: Evaluator, method: Function) -> object:
    file, definition = method.file, method.definition
    later = (evaluator.members.own(Class(file, method.index), result_name(at), method) for at in count(1))
    return (
        tuple((each.rest, _shape(evaluator.evaluate(file, each.declared))) for each in definition.parameters),
        _shape(evaluator.evaluate(file, definition.declared)),
        tuple(_shape(each or ()) for each in takewhile(lambda each: each is not None, later)),
    )


def _shape(types: Values) -> object:
    """A key that is equal for equal types, however they were reached. `any` and `interface{}` both give nothing."""
    kinds = [each.cls if type(each) is Instance else each for each in types]
    return tuple(
        ((each.file, each.index) if isinstance(each, Class) else each.name, tuple(map(_shape, each.arguments)))
        for each in kinds
        if isinstance(each, Class) or (isinstance(each, Foreign) and each.name != "any")
    )
