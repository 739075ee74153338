"""Finds the pytest fixtures that a test or another fixture asks for by name, and those that apply unasked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from graphlin.core.facts.expressions import MODULE, Defined, Element, Expression, Items, Result, Text, item_at
from graphlin.core.facts.file import TEST_KINDS, Call, FileFacts, Trait
from graphlin.core.languages.python.imports import PythonModuleLocator, join
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.project import shared
from graphlin.core.link.values import Class, Function, Values

_DECORATORS = ("fixture", "yield_fixture")
_HOMES = ("fixture", "test", "plugin")
"""An imported module is searched for fixtures only if its path has one of these words. Others are the product's."""


class Fixture(NamedTuple):
    function: Function
    is_automatic: bool


Fixtures = Mapping[str, Fixture]


class FixtureFinder:
    """Looks up fixtures as pytest does: in a test's class, then in its module, then in each `conftest.py` above it."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.project = evaluator.project
        self._scopes: dict[tuple[FileFacts, int], list[Fixtures]] = {}

    def value_of(self, file: FileFacts, function: int, position: int) -> Values:
        """What pytest passes for a parameter: a fixture's value, or those that `parametrize` lists."""
        evaluator = self._evaluator
        if fixture := self._of_parameter(file, function, position):
            return evaluator.calls.returned(fixture, None)
        listed = _parametrized(file, function, position) if _is_run_by_pytest(file, function) else None
        return evaluator.evaluate(file, listed)

    def _of_parameter(self, file: FileFacts, function: int, position: int) -> Function | None:
        parameter = file.definitions[function].parameters[position]
        is_asked = not (parameter.optional or parameter.rest) and _is_run_by_pytest(file, function)
        return (
            self._named(file, function, parameter.name)
            if is_asked and not _parametrized(file, function, position)
            else None
        )

    def uses(self, file: FileFacts) -> Iterator[tuple[int, Function, int]]:
        """Each fixture that a file's code needs, after the definition or module that needs it, and with the line."""
        if file.kind not in TEST_KINDS and not any(each.name in _DECORATORS for each in file.calls):
            return
        has_tests = False
        for index, definition in enumerate(file.definitions):
            has_tests |= definition.name.lower().startswith("test") or ".test" in definition.name
            found = [self._of_parameter(file, index, at) for at in range(len(definition.parameters))]
            found += (self._named(file, index, name) for name in _asked_for(_decorators(file, index)))
            if definition.traits & Trait.CLASS:
                own = _declared_in(file, index).values()
                found += (each.function for each in own if each.is_automatic)
            yield from ((index, each, definition.start_line) for each in found if each)
        marks = _items(file, "pytestmark")
        marked = [file.calls[each.call] for each in marks if type(each) is Result]
        for call in (*marked, *(each for each in file.calls if each.name == "getfixturevalue")):
            named = (self._named(file, call.owner, name) for name in _asked_for([call]))
            yield from ((call.owner, each, call.start_line) for each in named if each)
        scopes = self._scopes_of(file, MODULE) if has_tests else []
        automatic = dict.fromkeys(name for scope in scopes for name, each in scope.items() if each.is_automatic)
        yield from ((MODULE, each, 1) for name in automatic if (each := self._named(file, MODULE, name)))

    def _named(self, file: FileFacts, asker: int, name: str) -> Function | None:
        """The nearest fixture of this name. One that asks for its own name gets the one that it overrides."""
        is_function = asker != MODULE and not file.definitions[asker].traits & Trait.CLASS
        scopes = self._scopes_of(file, file.definitions[asker].parent if is_function else asker)
        found = (scope[name].function for scope in scopes if name in scope)
        return next((each for each in found if each != Function(file, asker)), None)

    def _scopes_of(self, file: FileFacts, holder: int) -> list[Fixtures]:
        if (file, holder) not in self._scopes:
            if holder == MODULE:
                above = (self.project.file(join(each, "conftest.py")) for each in (*folders_of(file.path), ""))
                scopes = [self._in_module(each) for each in (file, *above) if each]
            else:
                lineage = self._evaluator.members.lineage(Class(file, holder))
                classes = (each for each in lineage if type(each) is Class)
                scopes = [_declared_in(self.project.whole(each.file), each.index) for each in classes]
                scopes += self._scopes_of(file, file.definitions[holder].parent)
            self._scopes[file, holder] = scopes
        return self._scopes[file, holder]

    @shared
    def _in_module(self, file: FileFacts) -> Fixtures:
        return self._collect(file, PythonModuleLocator(self.project), {})

    def _collect(self, file: FileFacts, locator: PythonModuleLocator, seen: dict[FileFacts, Fixtures]) -> Fixtures:
        """The fixtures that a module defines, imports, or loads by `pytest_plugins`."""
        if file not in seen:
            found: dict[str, Fixture] = {}
            seen[self.project.whole(file)] = found
            sources: list[tuple[str, str | None]] = [(each, None) for each in _texts(_items(file, "pytest_plugins"))]
            sources += ((each.specifier, each.member) for each in file.imports if each.member or each.wildcard)
            for specifier, member in sources:
                location = locator.locate(file.path, specifier, member)
                if location and any(word in location for word in _HOMES) and (source := locator.file_at(location)):
                    for name, each in list(self._collect(source, locator, seen).items()):
                        found |= {name: each} if member in (None, each.function.definition.name) else {}
            found |= _declared_in(file, MODULE)
        return seen[file]


def _declared_in(file: FileFacts, holder: int) -> dict[str, Fixture]:
    """The fixtures that a module or a class itself defines, by the names under which they are asked for."""
    members = file.exports if holder == MODULE else file.definitions[holder].members or {}
    found = {}
    for name, value in ((name, file.bindings[at].value) for name, bindings in members.items() for at in bindings):
        if type(value) is Defined and (mark := _fixture_mark(file, value.definition)):
            options = mark.keywords or {}
            fixture = Fixture(Function(file, value.definition), options.get("autouse") is not None)
            found[next(_texts([options.get("name")]), name)] = fixture
    return found


def _parametrized(file: FileFacts, function: int, position: int) -> Expression | None:
    """An expression for any of the values that a `parametrize` on a test, or on its class, gives a parameter."""
    definition = file.definitions[function]
    name, holders = definition.parameters[position].name, {function, definition.parent} - {MODULE}
    for mark in (
        each for holder in sorted(holders) for each in _decorators(file, holder) if each.name == "parametrize"
    ):
        names = ",".join(_texts(mark.arguments[:1])).replace(" ", "").split(",")
        if name in names and "indirect" not in (mark.keywords or ()):
            row = Element(next(filter(None, mark.arguments[1:2]), Items(())))
            return row if len(names) == 1 else item_at(row, names.index(name))
    return None


def _is_run_by_pytest(file: FileFacts, function: int) -> bool:
    definition = file.definitions[function]
    is_test = file.kind in TEST_KINDS and definition.name.rpartition(".")[2].startswith("test")
    return is_test or (bool(definition.decorators) and _fixture_mark(file, function) is not None)


def _fixture_mark(file: FileFacts, function: int) -> Call | None:
    return next((each for each in _decorators(file, function) if each.name in _DECORATORS), None)


def _decorators(file: FileFacts, definition: int) -> list[Call]:
    """A definition's decorators. For one with arguments, that is the call which takes them."""
    calls = (file.calls[at] for at in file.definitions[definition].decorators)
    return [file.calls[each.callee.call] if type(each.callee) is Result else each for each in calls]


def _asked_for(calls: list[Call]) -> Iterator[str]:
    return _texts([it for each in calls if each.name in ("usefixtures", "getfixturevalue") for it in each.arguments])


def _items(file: FileFacts, variable: str) -> list[Expression | None]:
    """What a module assigns to a variable that takes one value or a list."""
    values = (file.bindings[at].value for at in file.exports.get(variable, ()))
    return [item for each in values for item in (each.items if type(each) is Items else (each,))]


def _texts(written: Sequence[Expression | None]) -> Iterator[str]:
    for each in written:
        if type(each) is Items:
            yield from _texts(each.items)
        elif type(each) is Text and each.value:
            yield each.value
