"""Finds the functions that answer a route, and the HTTP methods that they answer."""

import re

from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Values, merge, trail
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.rules import HandlerClassRule
from graphlin.core.system.strings import plain
from graphlin.model.ids import NodeId

MAX_WRAPPERS = 3
_VERB = re.compile(rf"(?:Http|Map|Method)?({'|'.join(VERBS)}|del)(?:Mapping)?", re.IGNORECASE)


def verb_of(name: str) -> str | None:
    """The HTTP method that a name such as `post`, `MapPost` or `PostMapping` stands for."""
    found = _VERB.fullmatch(name.removesuffix("()").rpartition(".")[2])
    return None if found is None else "DELETE" if found[1] == "del" else found[1].upper()


def listed(context: FileContext, values: Values) -> Values:
    """The values, with each list replaced by its items."""
    evaluator, resolver = context.evaluator, context.resolver
    return merge(
        containers.items(evaluator, resolver, each) if containers.is_collection(each) else (each,) for each in values
    )


def verbs_of(context: FileContext, values: Values) -> list[str]:
    """The HTTP methods that values name, as strings or as constants such as `RequestMethod.GET`."""
    values = listed(context, values)
    names = [*map(plain, context.texts.of(values)), *(each.name for each in values if type(each) is Foreign)]
    return list(dict.fromkeys(filter(None, map(verb_of, names))))


def arguments_of(context: FileContext, site: Site) -> list[Values]:
    calls = context.evaluator.calls
    positional = [calls.argument(site, position) for position in range(len(site.call.arguments))]
    return [*positional, *(calls.argument(site, None, keyword) for keyword in site.call.keywords or ())]


def last_handler(context: FileContext, site: Site, depth: int = 0) -> list[Function | Class]:
    """The handler among a call's arguments. It is the last function or class, since middleware comes first."""
    found = (unwrapped(context, values, depth) for values in reversed(arguments_of(context, site)))
    return next(filter(None, found), [])


def unwrapped(context: FileContext, values: Values, depth: int = 0) -> list[Function | Class]:
    """The functions and view classes that values stand for, seen through wrappers such as `asyncHandler(f)`."""
    found: list[Function | Class] = []
    rules = context.rules.all(HandlerClassRule)
    for value in values if depth <= MAX_WRAPPERS else ():
        if type(value) is Function:
            wrapping = value.closure.site if value.closure else None
            inner = last_handler(context, wrapping, depth + 1) if wrapping else []
            found += [each for each in inner if type(each) is Function] or [value]
        elif type(value) is Class:
            found.append(value)
        elif type(value) is Instance:
            methods = merge(context.evaluator.members.of(value, rule.method) for rule in rules if rule.method)
            found += unwrapped(context, methods, depth + 1)
        elif type(value) is Literal:
            found += unwrapped(context, containers.field(context.evaluator, value, "handler") or (), depth + 1)
        elif type(value) is Foreign and value.site is not None:
            is_view = any(value.name.endswith(f".{rule.factory}()") for rule in rules)
            view = [each for each in trail(value) if type(each) is Class and is_view]
            found += view or last_handler(context, value.site, depth + 1)
    return found


def verb_methods(context: FileContext, view: Class) -> dict[str, Function]:
    """Map each HTTP method to the view class's method that is named after it, such as `get` or `post`."""
    members = context.evaluator.members
    found = {verb: members.declared(members.lineage(view), verb, Instance(view)) or () for verb in VERBS}
    return {verb.upper(): each for verb, values in found.items() for each in values if type(each) is Function}


def ids_of(handlers: list[Function | Class]) -> tuple[NodeId, ...]:
    return tuple(dict.fromkeys(code_id(each.file, each.index) for each in handlers))
