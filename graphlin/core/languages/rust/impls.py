"""Finds the methods and constants that `impl` blocks give a type, in whichever file they are written."""

from msgspec.structs import replace

from graphlin.core.facts.expressions import Items, Template, Text
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.languages.rust import names
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.structs import same_class
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Value, Values, doubted, merge


class Impls:
    """Looks up the methods and other items of `impl` blocks."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._items: dict[tuple[object, str], Values] = {}
        self._choices: dict[object, tuple[list[Function], dict[object, list[Function]]]] = {}

    def items(self, kind: Class | Foreign, name: str) -> Values:
        """The items of this name that `impl` blocks give a type. An inherent item hides those of traits."""
        key = ((kind.file, kind.index) if isinstance(kind, Class) else kind.name, name)
        if key not in self._items:
            self._items[key] = ()
            evaluate, export = self._evaluator.evaluate, names.associated(type_name(kind), name)
            inherent: list[Values] = []
            of_traits: list[Values] = []
            for path in self._evaluator.project.lookup(export):
                file = self._evaluator.project.file(path)
                for entry in (self._evaluator.export(file, export) or ()) if file else ():
                    if type(entry) is Literal and type(entry.expression) is Items:
                        item, owner, *traits = entry.expression.items
                        if any(_is_same(each, kind) for each in evaluate(entry.file, owner)):
                            (of_traits if traits else inherent).append(evaluate(entry.file, item))
            self._items[key] = merge(inherent or of_traits)
        return self._items[key]

    def of_library_type(self, callee: Foreign) -> Values:
        """Find the method that a call reaches where the project adds it to a library's type: `impl Ext for String`."""
        receiver, name = callee.via, callee.name.rpartition(".")[2]
        if type(receiver) is not Foreign:
            return ()
        kind = receiver.name.removesuffix("()")
        found = () if "(" in kind else self.items(Foreign(kind), name)
        # The receiver takes the place of the first argument, as an instance of the project's would.
        return tuple(replace(each, supplied=int(kind != receiver.name)) for each in found if type(each) is Function)

    def choose(self, functions: list[Function], site: Site) -> Values:
        """Pick, among the methods of several impls, those whose first parameter has the first argument's type."""
        self._evaluator.spend(len(functions))
        key = (is_inline_test(site.file, site.call.owner), *functions)
        if (known := self._choices.get(key)) is None:
            usable = [each for each in functions if key[0] or not is_inline_test(each.file, each.index)] or functions
            known = self._choices[key] = usable, self._by_first_parameter(usable)
        functions, by_type = known
        given = map(_type_of, self._evaluator.calls.argument(site, 0)) if by_type else ()
        functions = [*dict.fromkeys(each for kind in given if kind for each in by_type.get(kind, ()))] or functions
        # Variants under `cfg` are each reached in some build. Only impls with different headers exclude each other.
        headers = {each.definition.key.partition("~")[0] for each in functions if ":" in each.definition.key}
        return doubted(tuple(functions)) if len(headers) > 1 else tuple(functions)

    def _by_first_parameter(self, functions: list[Function]) -> dict[object, list[Function]]:
        by_type: dict[object, list[Function]] = {}
        for function in functions if all(each.definition.parameters for each in functions) else ():
            for kind in self._evaluator.instances(function.file, function.definition.parameters[0].declared):
                by_type.setdefault(_type_of(kind), []).append(function)
        return by_type


def type_name(kind: Class | Foreign) -> str:
    return (kind.definition.name if isinstance(kind, Class) else kind.name).rpartition(".")[2]


def _is_same(value: Value, kind: Class | Foreign) -> bool:
    return same_class(value, kind) if isinstance(kind, Class) else type(value) is Foreign and value.name == kind.name


def _type_of(value: Value) -> object:
    if type(value) is Instance:
        return value.cls.file, value.cls.index
    if type(value) is Literal:
        return {Text: "str()", Template: "String()"}.get(type(value.expression))
    if type(value) is not Foreign:
        return None
    return "String()" if value.name.endswith(".to_string()") else value.name
