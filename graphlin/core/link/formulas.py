"""Follows values through the library calls that rule packs describe, such as a store's hook or a wrapper.

A pack says what such a call gives by a formula in Python's syntax, such as `arg0(held)`. `docs/packs/values.md` has
the terms.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from graphlin.core.facts.expressions import Items, Known, Record
from graphlin.core.facts.file import Call, CallKind
from graphlin.core.link import containers
from graphlin.core.link.generics import instantiate
from graphlin.core.link.values import Foreign, Function, Literal, Site, Value, Values, merge, trail

if TYPE_CHECKING:
    from graphlin.core.link.evaluator import Evaluator

_TERM = re.compile(r"arg\d|last|type0|held|callee|provided|unknown")


class CallFormulas(Protocol):
    """What a pack says of one library call."""

    gives: str
    holds: str
    runs: str
    injects: str
    passes: tuple[str, ...]
    curried: bool


FindFormulas = Callable[[str], CallFormulas | None]
"""Takes the whole name of a library's function."""


@cache
def parse_formula(text: str) -> ast.expr:
    """Parse a formula, or raise `ValueError`. It is never run as Python."""
    try:
        if _is_valid(formula := ast.parse(text.strip(), mode="eval").body):
            return formula
    except (SyntaxError, RecursionError, MemoryError):
        pass
    raise ValueError(f'"{text[:80]}" is no formula; write one such as "arg0", "arg1().name" or "arg0(held) or held"')


def _is_valid(formula: ast.expr | None) -> bool:
    match formula:
        case ast.Name(name):
            return _TERM.fullmatch(name) is not None
        case ast.Attribute(base):
            return _is_valid(base)
        case ast.Call(ast.Name("each"), [base, ast.Constant(str())], []):
            return _is_valid(base)
        case ast.Call(ast.Name("held_by" | "instance" | "typed" | "getters" | "fixtures" | "yielded"), [base], []):
            return _is_valid(base)
        case ast.Call(callee, arguments, []):
            return all(map(_is_valid, (callee, *arguments)))
        case ast.BoolOp(_, options) | ast.List(options):
            return all(map(_is_valid, options))
        case ast.Dict(keys, values):
            is_keyed = all(each is None or (type(each) is ast.Constant and type(each.value) is str) for each in keys)
            return is_keyed and all(map(_is_valid, values))
    return False


class Formulas:
    """The part of the evaluator that applies the packs' formulas to calls into libraries."""

    def __init__(self, evaluator: Evaluator, find: FindFormulas) -> None:
        self._evaluator = evaluator
        self.find = find

    def result(self, callee: Foreign, site: Site) -> Values:
        """What a library's call gives, if a pack says and it is known."""
        if (rule := self.find(callee.name)) is None:
            return ()
        return (callee,) if rule.curried and not site.call.arguments else self._apply(rule.gives, callee, site)

    def run_by(self, callee: Foreign, site: Site) -> Values:
        """The project's functions that a library's call runs at once, though they are not among its arguments."""
        rule = self.find(callee.name)
        return tuple(each for each in self._apply(rule.runs, callee, site) if type(each) is Function) if rule else ()

    def passed(self, callee: Foreign, site: Site, position: int) -> Values:
        """What a library's call passes to one parameter of a callback that is written in its arguments."""
        rule = self.find(callee.name)
        return self._apply(rule.passes[position], callee, site) if rule and position < len(rule.passes) else ()

    def injected(self, default: Value) -> Values:
        """What a library passes for a parameter whose default is the result of one of its calls."""
        if type(default) is not Foreign or default.site is None or type(callee := default.via) is not Foreign:
            return ()
        return self._apply(rule.injects, callee, default.site) if (rule := self.find(callee.name)) else ()

    def reads_store(self, value: Value) -> bool:
        """Whether a value is a library's function that gives what a store holds, as the `get` of Zustand does."""
        return type(value) is Foreign and (rule := self.find(value.name)) is not None and rule.gives == "held"

    def _apply(self, text: str, callee: Foreign, site: Site) -> Values:
        return self._of(parse_formula(text), callee, site) if text else ()

    def _of(self, formula: ast.expr, callee: Foreign, site: Site) -> Values:
        evaluator, resolver = self._evaluator, self._evaluator.resolver(site.file.language)

        def of(part: ast.expr) -> Values:
            return self._of(part, callee, site)

        match formula:
            case ast.Name("held"):
                return self._held((callee,))
            case ast.Name("callee"):
                return (callee,)
            case ast.Name("provided"):
                return resolver.provided(site)
            case ast.Name("type0"):
                return merge(evaluator.instances(site.file, each, site.frame) for each in site.call.type_arguments[:1])
            case ast.Name("last"):
                return evaluator.calls.argument(site, len(site.call.arguments) - 1)
            case ast.Name(name) if name.startswith("arg"):
                return evaluator.calls.argument(site, int(name[-1]))
            case ast.Attribute(base, name):
                return self._member(of(base), name)
            case ast.Call(ast.Name("held_by"), [base]):
                return self._held(of(base))
            case ast.Call(ast.Name("instance"), [base]):
                return instantiate(resolver, of(base))
            case ast.Call(ast.Name("typed"), [base]):
                made = (each for each in of(base) if type(each) is Foreign and each.arguments)
                return merge(instantiate(resolver, each.arguments[0]) for each in made)
            case ast.Call(ast.Name("each"), [base, ast.Constant(str(name))]):
                return self._mapped(of(base), lambda _, field: self._member(field, name) or field)
            case ast.Call(ast.Name("getters"), [base]):
                return self._mapped(of(base), _as_getters)
            case ast.Call(ast.Name("fixtures"), [base]):
                return self._mapped(of(base), lambda _, field: merge(map(self._fixture, field)))
            case ast.Call(ast.Name("yielded"), [base]):
                return merge(
                    containers.items(evaluator, resolver, it) if _is_generator(it) else (it,) for it in of(base)
                )
            case ast.Call(function, arguments):
                return self._called(of(function), [*map(of, arguments)], site)
            case ast.BoolOp(ast.Or(), options):
                return next(filter(None, map(of, options)), ())
            case ast.BoolOp(_, options):
                return merge(map(of, options))
            case ast.List(items):
                listed = tuple(Known(of(each)) for each in items)
                return (Literal(site.file, Items(listed)),) if any(each.values for each in listed) else ()
            case ast.Dict(keys, values):
                parts = [(key, Known(of(value))) for key, value in zip(keys, values, strict=True)]
                fields = {str(key.value): value for key, value in parts if type(key) is ast.Constant}
                spread = tuple(value for key, value in parts if key is None)
                record = Literal(site.file, Record(tuple(fields), tuple(fields.values()), spread))
                return (record,) if any(value.values for _, value in parts) else ()
        return ()

    def _held(self, values: Values) -> Values:
        """For each value, what is held by the nearest object on the way to it, such as the store in `store.get`."""
        groups = []
        for value in values:
            for step in trail(value):
                maker = step.via if type(step) is Foreign and step.site else None
                if type(step) is Foreign and step.site and type(maker) is Foreign:
                    rule = self.find(maker.name)
                    if rule and rule.holds:
                        groups.append(self._holding(rule.holds, maker, step.site))
                        break
        return merge(groups)

    def _holding(self, text: str, maker: Foreign, site: Site) -> Values:
        memo, key = self._evaluator.memo, (text, site)
        if key not in memo:
            memo[key] = ()
            memo[key] = self._apply(text, maker, site)
        return memo[key]

    def _member(self, bases: Values, name: str) -> Values:
        """A member's values. Unlike a read in code, this gives nothing where a record or a function lacks it."""
        found = self._evaluator.members.of_all(bases, name)
        return tuple(each for each in found if not (type(each) is Foreign and each.via in bases))

    def _mapped(self, records: Values, change: Callable[[str, Values], Values]) -> Values:
        """The records, with each field replaced by what `change` gives for its key and its values."""
        found = []
        for record in (each for each in records if type(each) is Literal):
            keys = tuple(filter(None, record.expression.keys)) if type(record.expression) is Record else ()
            values = tuple(Known(change(key, containers.field(self._evaluator, record, key) or ())) for key in keys)
            found.append(Literal(record.file, Record(keys, values, (Known((record,)),))))
        return tuple(found)

    def _fixture(self, written: Value) -> Values:
        """A fixture's function, and what that hands to its second parameter. It may be the first item of a list."""
        evaluator = self._evaluator
        if laid := containers.laid_out(evaluator, written):
            written = next((each for each in evaluator.evaluate(*laid[0]) if type(each) is Function), written)
        if type(written) is not Function:
            return (written,)
        calls = (at for each in evaluator.project.flows(written.file, written.definition)[1:2] for at in each.called_in)
        return (
            *merge(evaluator.calls.argument(Site(written.file, written.file.calls[at]), 0) for at in calls),
            written,
        )

    def _called(self, functions: Values, arguments: list[Values], site: Site) -> Values:
        """What functions return for these arguments. Given none, their parameters hold what they do anyway."""
        own, given = site.call, tuple(map(Known, arguments))
        call = Call(None, given, None, own.owner, own.start_line, own.end_line, CallKind.IMPLICIT)
        at = Site(site.file, call, site.frame) if arguments else None
        return merge([self._evaluator.calls.returned(each, at) for each in functions if type(each) is Function])


def _as_getters(key: str, field: Values) -> Values:
    return tuple(replace(each, read_as=key) if type(each) is Function else each for each in field)


def _is_generator(value: Value) -> bool:
    return type(value) is Literal and type(value.expression) is Items and not value.expression.ordered
