"""Finds the component that a page shows, behind lazy imports, wrappers and elements."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import CHILDREN, COMPONENT, Record
from graphlin.core.facts.file import Trait
from graphlin.core.limits import Limit
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Literal, Module, Site, Value, Values, merge
from graphlin.core.system.call_values import argument_values, flattened
from graphlin.core.system.definitions import short_name
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.pages.rules import PageRecordRule
from graphlin.model.ids import NodeId

STEPS = Limit(200, "steps to a page's component")
SINGLE_FILE_LANGUAGES = ("vue", "svelte")
"""The languages in which a whole file is one component."""


def components(context: FileContext, values: Values) -> tuple[NodeId, ...]:
    """The project's components that these values stand for. One that is a whole file, as in Vue, is its module."""
    seen: set[Value] = set()

    def behind(values: Values) -> list[NodeId]:
        fresh = [each for each in values if each not in seen and STEPS.allows(len(seen))]
        seen.update(fresh)
        return [found for each in fresh for found in of(each)]

    def wrapped_by(site: Site | None) -> list[NodeId]:
        return next(filter(None, map(behind, argument_values(context, site))), []) if site else []

    def of(value: Value) -> list[NodeId]:
        if type(value) is Module:
            if value.file.language in SINGLE_FILE_LANGUAGES:
                return [code_id(value.file)]
            names = ("default", *record_rule.components)
            return next(filter(None, (behind(context.evaluator.members.of(value, name)) for name in names)), [])
        if type(value) is Foreign:
            return wrapped_by(value.site) or (behind((value.via,)) if value.via and value.name[-1] == ")" else [])
        if type(value) is Literal and type(value.expression) is Record:
            if COMPONENT in value.expression.keys:
                return behind(children_of(context, (value,))) or behind(fields_of(context, (value,), COMPONENT))
            if value.file.language in SINGLE_FILE_LANGUAGES and value.file is not context.file:
                return [code_id(value.file)]
            if "default" in value.expression.keys:  # Several views by name.
                return behind(context.texts.items(value))
            return behind(merge(fields_of(context, (value,), key) for key in record_rule.components))
        if not isinstance(value, Function | Class):
            return []
        inner = wrapped_by(value.closure.site) if value.closure else []
        if not inner and type(value) is Function and _is_inline(value):
            inner = behind(context.evaluator.calls.returned(value, None)) or behind(_shown_by(context, value))
        return inner or [code_id(value.file, value.index)]

    record_rule = context.rules.joined(PageRecordRule)
    return tuple(dict.fromkeys(behind(values)))


def _is_inline(function: Function) -> bool:
    """Whether a function has no name but its key's, as in `{ component: () => import("./Home") }`."""
    return bool(function.definition.traits & Trait.ANONYMOUS) or short_name(function)[:1].islower()


def _shown_by(context: FileContext, function: Function) -> Values:
    """The components that a function such as `props => <Home {...props} />` does nothing but show."""
    calls = context.evaluator.project.body(function.file, function.definition)
    is_plain = all(call.name[:1].isupper() for call in calls) and function.definition.name != "default"
    sites = (Site(function.file, call, function.closure) for call in calls if is_plain)
    return merge(context.evaluator.calls.callees(site) for site in sites)


def children_of(context: FileContext, elements: Values) -> Values:
    return flattened(context, fields_of(context, elements, CHILDREN))


def wrappers(context: FileContext, values: Values) -> Iterator[str]:
    """The names of the components that wrap an element's content, as `Auth` does in `<Auth><Home/></Auth>`."""
    for value in values:
        if inner := children_of(context, (value,)):
            yield from names_of(fields_of(context, (value,), COMPONENT))
            yield from wrappers(context, inner[:1])


def names_of(values: Values) -> list[str]:
    own = (each for each in values if isinstance(each, Function | Class))
    return [short_name(each) for each in own if not each.definition.traits & Trait.ANONYMOUS]
