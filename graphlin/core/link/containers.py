"""Works out what a list, dictionary or typed collection holds, so that `a[0]` or a loop's variable can be followed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from graphlin.core.facts.expressions import Expression, Items, Name, Number, Record, Spread, Text, record_key
from graphlin.core.facts.file import FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link.generics import apply_arguments, instantiate
from graphlin.core.link.reads import WholeFile
from graphlin.core.link.resolver import Resolver
from graphlin.core.link.values import (
    VALUES,
    Class,
    Foreign,
    Frame,
    Instance,
    Literal,
    Module,
    Value,
    Values,
    doubted,
    merge,
)

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator

SPREADS = Limit(250, "layers of changes to one list or dictionary")


class Placed(NamedTuple):
    """An expression together with the file and the frame (the call's arguments) in which to evaluate it."""

    file: FileFacts
    expression: Expression | None
    frame: Frame | None


def constant(values: Values) -> str | int | None:
    """The string or number that some values stand for, if they are exactly one literal."""
    expression = values[0].expression if len(values) == 1 and type(values[0]) is Literal else None
    return expression.value if isinstance(expression, (Text, Number)) else None


@contextmanager
def unnamed_reads(evaluator: Evaluator, key: str) -> Iterator[None]:
    """Record each read that names a string key as a read of the whole file. Reads are stored, and strings are not."""
    project = evaluator.project
    outer, project.reads = project.reads, set()
    try:
        yield
    finally:
        for subject, read in project.reads:
            outer.add((subject, WholeFile() if (getattr(read, "name", None) or "").endswith(key) else read))
        project.reads = outer


def field(evaluator: Evaluator, record: Literal, name: str) -> Values | None:
    """The values of a record literal's field, or None if the record is not known to have it."""
    return _field(evaluator, record, name, {}, 0)


def _field(
    evaluator: Evaluator, record: Literal, name: str, seen: dict[Literal, Values | None], depth: int
) -> Values | None:
    expression = record.expression
    if type(expression) is not Record:
        return None
    if name in (written := evaluator.members.written_in(expression)):
        return evaluator.evaluate(record.file, written[name], record.frame)
    if not expression.bases or record in seen or not SPREADS.allows(depth):
        return seen.get(record)
    seen[record] = None
    for base in reversed(expression.bases):
        found = [
            evaluator.members.stored(value.file, (value,), name) or _field(evaluator, value, name, seen, depth + 1)
            if type(value) is Literal
            else evaluator.members.of(value, name) or None
            for value in evaluator.evaluate(record.file, base, record.frame)
        ]
        if any(values is not None for values in found):
            seen[record] = merge(values for values in found if values)
            break
    return seen[record]


def items(evaluator: Evaluator, resolver: Resolver, container: Value) -> Values:
    """The values that a list or a mapping holds. A mapping's keys are not among them."""
    if type(container) is Foreign:
        return instantiate(resolver, container.arguments[-1]) if is_collection(container) else ()
    if type(container) is not Literal:
        return ()
    if (known := evaluator.memo.get(container)) is None:
        evaluator.memo[container] = ()
        known = evaluator.memo[container] = _written_items(evaluator, container)
    return known


def _written_items(evaluator: Evaluator, container: Literal) -> Values:
    # Each `append` may spread the list before it, so recursion would go as deep as the list is long.
    groups, seen = [], {container}
    pending = [(container, item) for item in reversed(_held(container))]
    while pending:
        holder, item = pending.pop()
        bases = evaluator.evaluate(holder.file, item.base, holder.frame) if type(item) is Spread else ()
        kind = Record if type(item) is Spread and item.keyed else Items
        inner = [each for each in bases if type(each) is Literal and type(each.expression) is kind]
        if not inner or len(inner) < len(bases):
            groups.append(evaluator.evaluate(holder.file, item, holder.frame))
            continue
        pending += [(each, part) for each in reversed(inner) if each not in seen for part in reversed(_held(each))]
        seen.update(inner)
    return merge(groups)


def _held(container: Literal) -> tuple[Expression | None, ...]:
    expression = container.expression
    if type(expression) is Record:
        return (*expression.values, *(Spread(base, keyed=True) for base in expression.bases))
    return expression.items if type(expression) is Items else ()


def is_collection(value: Value | None) -> bool:
    if type(value) is Foreign:
        return bool(value.arguments) and value.name.endswith("()")
    return type(value) is Literal and isinstance(value.expression, (Items, Record))


def iterate(evaluator: Evaluator, resolver: Resolver, container: Value) -> Values:
    if (known := resolver.iterated(container)) is not None:
        return known
    if type(container) is Foreign:
        if is_collection(container):
            return instantiate(resolver, container.arguments[0]) if len(container.arguments) == 1 else ()
        return (Foreign(f"{container.name}[]", container, certain=False),)
    if type(container) is Literal and type(container.expression) is Items:
        return items(evaluator, resolver, container)
    return ()


def subscript(evaluator: Evaluator, resolver: Resolver, base: Value, keys: tuple[Values, ...]) -> Values:
    if (special := resolver.subscripted(base, keys)) is not None:
        return special
    key = constant(keys[0]) if len(keys) == 1 else None
    if type(base) is Class:
        return apply_arguments(resolver, base, keys)
    if type(base) is Foreign:
        if is_collection(base):
            if isinstance(key, int) and "tuple" in base.name.lower() and key < len(base.arguments):
                return instantiate(resolver, base.arguments[key])
            return items(evaluator, resolver, base)
        if key is None and base.certain and "()" not in base.name:
            return apply_arguments(resolver, base, keys)
        return (Foreign(f"{base.name}[]", base, None, keys, certain=False),)
    if type(base) is not Literal:
        named = isinstance(key, str) and isinstance(base, (Module, Instance)) and resolver.subscripts_are_members
        return evaluator.members.of(base, str(key)) if named else ()
    expression = base.expression
    if type(expression) is Record and key is not None:
        found = field(evaluator, base, record_key(key))
        if found is None and not expression.bases and None in expression.keys:  # A computed key may be this one.
            pairs = zip(expression.keys, expression.values, strict=True)
            computed = Items(tuple(value for name, value in pairs if name is None))
            return doubted(items(evaluator, resolver, Literal(base.file, computed, base.frame)))
        return found or ()
    if type(expression) is Items and expression.ordered and isinstance(key, int):
        leading = expression.items[: key + 1]
        if not any(type(item) is Spread for item in leading):
            return evaluator.evaluate(base.file, leading[key], base.frame) if key < len(leading) else ()
        if (laid := laid_out(evaluator, base)) is not None:
            return evaluator.evaluate(*laid[key]) if key < len(laid) else ()
    return doubted(items(evaluator, resolver, base))


def is_handed_on(evaluator: Evaluator, file: FileFacts, listed: Expression) -> bool:
    """Whether a variable is passed to a function that may change it. Built-ins such as `len` are taken not to."""
    if type(listed) is not Name or not listed.bindings:
        return False
    calls = (
        call for call in evaluator.project.whole(file).calls if type(call.callee) is not Name or call.callee.bindings
    )
    passed = (each for call in calls for each in (*call.arguments, *(call.keywords or {}).values()))
    return any(
        (each.name, each.owner) == (listed.name, listed.owner) or not set(listed.bindings).isdisjoint(each.bindings)
        for each in passed
        if type(each) is Name
    )


def laid_out(evaluator: Evaluator, listed: Value, depth: int = 0) -> list[Placed] | None:
    """A list literal's items in order, with spreads expanded, or None unless every position is known."""
    if type(listed) is not Literal or type(listed.expression) is not Items or not listed.expression.ordered:
        return None
    laid: list[Placed] = []
    for item in listed.expression.items:
        if type(item) is not Spread:
            laid.append(Placed(listed.file, item, listed.frame))
            continue
        spread = evaluator.evaluate(listed.file, item.base, listed.frame)
        inner = laid_out(evaluator, spread[0], depth + 1) if len(spread) == 1 and SPREADS.allows(depth) else None
        if inner is None or not VALUES.allows(len(laid)):
            return None
        laid += inner
    return laid


def as_sequence(container: Value) -> Value:
    """A container of the same items with neither keys nor order, as `values()` or `filter()` gives."""
    if type(container) is Foreign:
        return Foreign(container.name, container.via, container.site, container.arguments[-1:], container.certain)
    if type(container) is Literal and isinstance(container.expression, (Items, Record)):
        return Literal(container.file, Items(_held(container), ordered=False), container.frame)
    return container
