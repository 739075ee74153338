"""Identifies emitters and messages by keys that are the same from every file.

A key runs from the general to the particular: a base class, its subclass, the call that made one object. Code may
know only the start of it, as a method does of `this`, so two keys fit if one starts with the other.
"""

from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Name
from graphlin.core.facts.file import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value, Values, trail
from graphlin.core.system.call_values import call_key, first_assigned, making_calls
from graphlin.core.system.data.calls import value_texts
from graphlin.core.system.definitions import class_or_self, ids_of, own_lineage
from graphlin.core.system.dispatch.rules import NamedSignal
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.strings import is_known, plain

Key = tuple[str, ...]


def fit(one: Key, other: Key) -> bool:
    return one[: len(other)] == other[: len(one)]


def is_class(key: Key) -> bool:
    """Whether only the class of an emitter is known, and not which of its objects it is."""
    return bool(key) and key[-1].startswith("class:")


def emitter_keys(context: FileContext, emitters: Values) -> list[Key]:
    """Identify the objects through which messages pass. One of which only a library's type is known has no key."""
    return list(dict.fromkeys(key for each in emitters for key in _emitter_keys(context, each)))


def _emitter_keys(context: FileContext, emitter: Value) -> list[Key]:
    if named := next(context.made_along((emitter,), NamedSignal), None):
        return _texts(context, context.argument(named.site, named.rule.name))
    *_, root = trail(emitter)
    if type(emitter) is Function:
        return [ids_of([emitter])]
    if type(root) is Instance:
        return [(*ids_of(reversed(own_lineage(context, root.cls))), *_making(context, root.site))]
    if made := making_calls(trail(emitter)):
        return [_making(context, made[-1])]
    return [(emitter.name,)] if type(emitter) is Foreign and "()" not in emitter.name else []


def field_keys(context: FileContext, site: Site, written: Expression | None) -> list[Key]:
    """Identify the field that an expression reads, such as an event, by its name and each class that declares it."""
    evaluator, file, field = context.evaluator, site.file, first_assigned(site.file, written)
    if type(field) is Attribute:
        holders = [*map(class_or_self, evaluator.evaluate(file, field.base, site.frame))]
    elif type(field) is Name:
        around = site.call.owner
        while around != MODULE and not file.definitions[around].traits & Trait.CLASS:
            around = file.definitions[around].parent
        holders = [Class(file, around)] if around != MODULE else []
    else:
        return []
    classes = (cls for each in holders if type(each) is Class for cls in own_lineage(context, each))
    declaring = (cls for cls in classes if evaluator.project.member(cls.file, cls.definition, field.name) is not None)
    return [(f"field:{id}.{field.name}",) for id in ids_of(declaring)]


def _making(context: FileContext, site: Site | None) -> Key:
    """The call that made an object, and then the calls that led to that one, which tell a factory's objects apart."""
    sites = (site, *reversed(site.frame.stack if site.frame else ())) if site else ()
    return tuple(call_key(context, each) for each in sites if each.call.callee is not None)


def message_keys(context: FileContext, messages: Values, with_bases: bool = False) -> list[Key]:
    """Identify messages by their classes, or else by their names. A handler of a base class hears its subclasses."""
    found = [key for each in messages for key in _message_keys(context, class_or_self(each), with_bases)]
    return list(dict.fromkeys(found))


def _message_keys(context: FileContext, message: Value, with_bases: bool) -> Iterator[Key]:
    if type(message) is Class:
        yield from map(_class_key, context.evaluator.members.lineage(message) if with_bases else (message,))
    elif names := _texts(context, (message,)):
        yield from names
    elif type(message) is Foreign and message.site is None and message.certain:
        yield _class_key(message)
    elif type(message) is Foreign and message.name == "Symbol()":
        yield _making(context, message.site)


def _class_key(cls: Class | Foreign) -> Key:
    """A class and its type arguments as far as they are known, since `Saved<Order>` is no `Saved<User>`."""
    key = [code_id(cls.file, cls.index) if isinstance(cls, Class) else cls.name.removesuffix("()")]
    for given in cls.arguments:
        if len(given) != 1 or type(given[0]) is not Class or not is_concrete(given[0]):
            break
        key.append(code_id(given[0].file, given[0].index))
    return tuple(key)


def is_concrete(cls: Class) -> bool:
    return not cls.definition.traits & (Trait.INTERFACE | Trait.ABSTRACT)


def _texts(context: FileContext, values: Values) -> list[Key]:
    return [(text,) for text in map(plain, value_texts(context, values)) if is_known(text)]
