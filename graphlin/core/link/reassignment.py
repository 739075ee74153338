"""Puts a field's or a shared variable's value in doubt where another assignment may have replaced it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from graphlin.core.facts.expressions import Attribute, Index, Result, This
from graphlin.core.facts.file import Binding, FileFacts, Trait, override_key, store_key
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.limits import Limit
from graphlin.core.link.values import (
    Class,
    Function,
    Instance,
    Value,
    Values,
    code_in,
    in_doubt,
    merge,
    possibly,
    surely,
)

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator

ASSIGNING_FILES = Limit(200, "files that assign to fields of one name")


class Assignment(NamedTuple):
    """One assignment to a field or variable, with the values that it gives."""

    file: FileFacts
    binding: Binding
    values: Values


def after_all(assignments: Sequence[Assignment]) -> Values:
    """The values of a field that these assignments set, the initial one first. Only a value that stays is certain."""
    rest = iter(assignments)
    first = next((each for each in rest if code_in(each.values)), None)
    rivals = [each for each in rest if first and _may_replace(each, first.values)]
    if not rivals:
        return merge([each.values for each in assignments])
    *_, before, last = (each for each in assignments if each.binding.value is not None or each.values)
    if before.binding.owner == last.binding.owner:
        stays = not (before.binding.is_conditional and last.binding.is_conditional)
    else:
        stays = before is first
    doubt = possibly if any(each.binding.declared for each in assignments) else in_doubt
    return merge([each.values if each is last and stays else doubt(each.values) for each in assignments])


def unless_replaced(values: Values, later: Sequence[Assignment]) -> Values:
    """Some values, and the functions and objects that later assignments may put in their place, all in doubt."""
    rivals = [each for each in later if _may_replace(each, values)] if code_in(values) else []
    others = (value for each in rivals for value in each.values if isinstance(value, Function | Instance))
    return in_doubt(merge([values, tuple(others)])) if rivals else values


def unless_assigned_outside(evaluator: Evaluator, holder: Value, name: str, values: Values) -> Values:
    """The values of `holder.name`, allowing for the product's assignments such as `x.name = other` in any file."""
    for each in values:
        is_object = type(each) is Instance and each.site
        if is_object or (type(each) is Function and each.definition.name.rpartition(".")[2] != name):
            return unless_replaced(
                values, [*_assignments(evaluator, holder, name), *_in_subclasses(evaluator, holder, name)]
            )
    return values


def when_run(file: FileFacts, cls: int, binding: Binding) -> int:
    """Orders a class's assignments to a field: those of its body, then of its constructor, then of its methods."""
    if binding.owner <= cls:
        return 0
    return 1 if file.definitions[binding.owner].traits & Trait.CONSTRUCTOR else 2


def _assignments(evaluator: Evaluator, holder: Value, name: str) -> Iterator[Assignment]:
    project = evaluator.project
    for file in map(project.file, ASSIGNING_FILES.cut(project.lookup(store_key(name)))):
        if file is None or not project.is_product(file):
            continue
        for store in project.stores(file, name):
            binding, bases = file.bindings[store.binding], evaluator.evaluate(file, store.base)
            if any(_may_be(surely(each), holder) for each in bases) and not is_inline_test(file, binding.owner):
                yield Assignment(file, binding, evaluator.binding(file, store.binding, None))


def _in_subclasses(evaluator: Evaluator, holder: Value, name: str) -> Iterator[Assignment]:
    """What direct subclasses assign to a field, where the object was not seen to be made and so may be of any."""
    if type(holder) is not Instance or holder.site:
        return
    project, base = evaluator.project, holder.cls.definition
    for file in map(
        project.file, ASSIGNING_FILES.cut(project.lookup(override_key(base.name.rpartition(".")[2], name)))
    ):
        if file is None or not project.is_product(file):
            continue
        for index, definition in enumerate(project.whole(file).definitions):
            own = project.member(file, definition, name)
            if own and not is_inline_test(file, index) and base in code_in(evaluator.members.bases(Class(file, index))):
                yield from (Assignment(file, file.bindings[at], evaluator.binding(file, at, None)) for at in own)


def _may_be(one: Value, other: Value) -> bool:
    """Whether two values may be one object. An instance whose making was not seen may be any of its class."""
    if type(one) is Instance and type(other) is Instance and not (one.site and other.site):
        return one.cls.definition is other.cls.definition
    return one == other


def _may_replace(assignment: Assignment, old: Values) -> bool:
    """Whether an assignment may give other code than `old`. Clearing a field, or wrapping its value, does not."""
    if new := code_in(assignment.values):
        return not new <= code_in(old)
    root = assignment.binding.value
    if type(root) is Result and Function in map(type, old):
        return False
    while isinstance(root, Attribute | Index | Result):
        root = assignment.file.calls[root.call].callee if isinstance(root, Result) else root.base
    return root is not None and type(root) is not This
