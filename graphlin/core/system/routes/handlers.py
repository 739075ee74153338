"""Finds the functions that answer a route, behind wrappers and in view classes."""

from collections.abc import Iterable
from itertools import takewhile

from graphlin.core.facts.file import Trait
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Values, merge, trail
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.rules import HandlerClassRule
from graphlin.model.ids import NodeId

WRAPPERS = Limit(100, "calls around one route's handler")

Handler = Function | Class
_Searched = dict[object, list[Handler]]
"""What one search has found behind each call or object so far. It also cuts cycles."""


def arguments_of(context: FileContext, site: Site) -> list[Values]:
    calls = context.evaluator.calls
    positional = [calls.argument(site, position) for position in range(len(site.call.arguments))]
    return [*positional, *(calls.argument(site, None, keyword) for keyword in site.call.keywords or ())]


def last_handler(context: FileContext, site: Site, searched: _Searched | None = None) -> list[Handler]:
    """The handler among a call's arguments. It is the last function or class, since middleware comes first."""
    searched = {} if searched is None else searched
    if site not in searched and WRAPPERS.allows(len(searched)):
        searched[site] = []
        found = (unwrapped(context, values, searched) for values in reversed(arguments_of(context, site)))
        searched[site] = next(filter(None, found), [])
    return searched.get(site, [])


def unwrapped(context: FileContext, values: Values, searched: _Searched | None = None) -> list[Handler]:
    """The functions and view classes that values stand for, seen through wrappers such as `asyncHandler(f)`."""
    found: list[Handler] = []
    searched, rules = {} if searched is None else searched, context.rules.all(HandlerClassRule)
    for value in values:
        if type(value) is Function:
            wrapping = value.closure.site if value.closure else None
            inner = last_handler(context, wrapping, searched) if wrapping else []
            found += [each for each in inner if type(each) is Function] or [value]
        elif type(value) is Class:
            found.append(value)
        elif isinstance(value, Instance | Literal):
            if value not in searched:
                searched[value] = []
                searched[value] = unwrapped(context, _held_handlers(context, value), searched)
            found += searched[value]
        elif type(value) is Foreign and value.site is not None:
            *_, start = trail(value)
            if type(start) is Function:  # As in `show.layer(log)`.
                found += unwrapped(context, (start,), searched)
            elif type(start) is Class and any(value.name.endswith(f".{rule.factory}()") for rule in rules):
                found.append(start)
            elif not any(matches(value.name, rule.options) for rule in rules):
                found += last_handler(context, value.site, searched)
    return list(dict.fromkeys(found))


def _held_handlers(context: FileContext, value: Instance | Literal) -> Values:
    if isinstance(value, Literal):
        return containers.field(context.evaluator, value, "handler") or ()
    rules = context.rules.all(HandlerClassRule)
    return merge(context.evaluator.members.of(value, rule.method) for rule in rules if rule.method)


def class_member(context: FileContext, view: Class, name: str) -> Values:
    """The values of a member that a view class declares, or inherits from one of the project's classes."""
    members = context.evaluator.members
    return members.declared(members.lineage(view), name, Instance(view)) or ()


def methods_of(context: FileContext, cls: Class) -> list[Function]:
    """The methods that a class itself defines."""
    definitions = context.evaluator.project.whole(cls.file).definitions
    # Definitions are in source order, so those inside the class follow it without a break.
    inside = takewhile(lambda index: definitions[index].parent >= cls.index, range(cls.index + 1, len(definitions)))
    own = (index for index in inside if definitions[index].parent == cls.index)
    return [Function(cls.file, index) for index in own if not definitions[index].traits & Trait.CLASS]


def verb_methods(context: FileContext, view: Class) -> dict[str, Function]:
    """Map each HTTP method to the view class's method that is named after it, such as `get` or `post`."""
    return {
        verb.upper(): each for verb in VERBS for each in class_member(context, view, verb) if type(each) is Function
    }


def ids_of(handlers: Iterable[Handler]) -> tuple[NodeId, ...]:
    return tuple(dict.fromkeys(code_id(each.file, each.index) for each in handlers))
