"""Works out what the standard generic types return, so that a value keeps its type through a collection or stream."""

from graphlin.core.facts.expressions import Attribute, Defined, Expression, Items, Result, Role
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.nominal import functional, standard
from graphlin.core.languages.nominal.conventions import BUILDER
from graphlin.core.languages.nominal.types import STRING, Type, Types, is_class_literal
from graphlin.core.link.generics import instantiate
from graphlin.core.link.resolver import Resolver
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Value, Values, merge

Arguments = tuple[Values, ...]
_COMPARED = 4
"""How many of a call's arguments are looked at to find the type that they share."""
_ENTRY = "KeyValueTuple"
"""The type given to a map's entry. The name ends in `Tuple` so that it can be taken apart by position."""


class LibraryGenerics:
    """Gives the types of the results and callback arguments of Java's and .NET's generic library methods."""

    def __init__(self, resolver: Resolver, types: Types) -> None:
        self._resolver, self._evaluator, self._types = resolver, resolver.evaluator, types

    def result(self, callee: Foreign, site: Site) -> Values | None:
        if site.call.kind != CallKind.PLAIN:
            return None
        method, receiver = site.call.name.removesuffix("Async"), callee.via
        held = self._arguments(receiver)
        known = self._of_generic(callee, site, method, held) if held else None
        known = known or self._of_arguments(callee, site, method)
        if known or site.call.type_arguments:
            return known or None
        # Only a generic method can give back one of the project's types.
        is_static = type(receiver) is not Foreign or "()" not in receiver.name
        takes_type = any(self._may_bring_type(site, each, is_static) for each in site.call.arguments)
        is_plain = not held and not takes_type
        is_known = f"{site.call.name}()" in standard.RESULT_TYPES
        return (Foreign(f"{callee.name}()", callee, site, (), callee.certain and (is_plain or is_known)),)

    def _may_bring_type(self, site: Site, argument: Expression | None, is_static: bool) -> bool:
        """Whether an argument, such as a lambda or `Order.class`, could decide a generic method's result type."""
        is_reference = type(argument) is Attribute and argument.role == Role.METHOD_REFERENCE
        if type(argument) is Defined or is_reference or is_class_literal(argument):
            return True
        kind = self._types.of_argument(site, argument) if is_static else STRING
        return type(kind) is not Foreign or bool(kind.arguments)

    def property(self, receiver: Value, name: str) -> Values:
        held = self._arguments(receiver)
        if held and name in standard.ITEM_PROPERTIES:
            return self._instances(held[-1])
        if len(held) == 2 and name == "Key":
            return self._instances(held[0])
        if len(held) == 2 and name in ("Keys", "Values"):
            return self._instances((Foreign("ICollection", arguments=(held[name == "Values"],)),))
        if name[:-1] == "Item" and name[-1] in "1234567"[: len(held)]:
            return self._instances(held[int(name[-1]) - 1])
        return ()

    def items(self, container: Value, iterating: bool) -> Values:
        held = self._arguments(container)
        if len(held) == 2 and iterating and not _is_group(container):
            return self._instances((Foreign(_ENTRY, arguments=held),))
        return self._instances(held[-1]) if held else ()

    def callback_argument(self, callee: Foreign, method: str, position: int) -> Values | None:
        held, method = self._arguments(callee.via), method.removesuffix("Async")
        if callee.via is None or not held or method not in standard.ITEM_CALLBACKS:
            return None
        if len(held) == 2 and method in ("forEach", "replaceAll"):
            return self._instances(held[position]) if position < 2 else ()
        return self.items(callee.via, True) if position == 0 or method in standard.COMPARING else ()

    def returned_type(self, functions: Values) -> Type | None:
        """The type that a lambda or a method reference returns."""
        function = functions[0] if len(functions) == 1 else None
        if type(function) is Function:
            return self._types.of_first(self._evaluator.calls.returned(function, None))
        return function if type(function) is Class else None

    def _of_generic(self, callee: Foreign, site: Site, method: str, held: Arguments) -> Values | None:
        receiver, owner = callee.via, callee.name.rpartition("().")[0].rpartition(".")[2]
        if receiver is None:
            return None
        if owner == BUILDER:
            return self._instances(held[0]) if method == "build" else (receiver,)
        if functional.produces(owner):
            return self._instances(held[-1]) if method not in ("andThen", "compose") else None
        if owner.endswith("Repository"):
            plural = _holding(callee, site, held[:1]) if method in standard.ENTITIES else None
            return self._instances(held[0]) if method in standard.ENTITY else plural
        if len(held) == 2 and not _is_group(receiver):
            if method in standard.MAP_ITEM or method == "getKey":
                return self._instances(held[method != "getKey"])
            if method in ("keySet", "values"):
                return _holding(callee, site, (held[method == "values"],))
            held = ((Foreign(_ENTRY, arguments=held),),)
            if method == "entrySet":
                return _holding(callee, site, held)
        return self._of_sequence(callee, site, method, held[-1])

    def _of_sequence(self, callee: Foreign, site: Site, method: str, item: Values) -> Values | None:
        first = site.call.arguments[0] if site.call.arguments else None
        collects = type(first) is Result and site.file.calls[first.call].name in standard.COLLECTORS
        if method in standard.SAME_ITEMS or collects or (method == "peek" and first is not None):
            return _holding(callee, site, (item,))
        if method in standard.ITEM:
            return self._instances(item)
        if method in standard.MAPPING or method in standard.FLAT_MAPPING or method in ("GroupBy", "ToDictionary"):
            kind = self.returned_type(self._evaluator.calls.argument(site, len(site.call.arguments) - 1))
            made: Values = (kind,) if kind else ()
            if method == "GroupBy":
                return _holding(callee, site, ((Foreign("IGrouping", arguments=(made, item)),),))
            if method == "ToDictionary":
                return _holding(callee, site, (made, item) if len(site.call.arguments) == 1 else ((), made))
            is_flat = method in standard.FLAT_MAPPING and len(site.call.arguments) == 1
            return _holding(callee, site, (self._types.arguments_of(kind)[-1:] or ((),)) if is_flat else (made,))
        return None

    def _of_arguments(self, callee: Foreign, site: Site, method: str) -> Values | None:
        call, calls = site.call, self._evaluator.calls
        if method in standard.GIVES_ARGUMENT:
            return calls.argument(site, 0)
        if method in standard.GIVES_NAMED_TYPE:
            literals = [each for each in call.arguments if is_class_literal(each)]
            named = (call.type_arguments or literals)[-1:]
            return merge(self._evaluator.instances(site.file, each, site.frame) for each in named)
        if ".".join(callee.name.split(".")[-2:]) in standard.HOLDS_ARGUMENTS:
            kinds = {self._types.of_argument(site, argument) for argument in call.arguments[:_COMPARED]}
            kind = kinds.pop() if len(kinds) == 1 else None
            if type(kind) is Foreign and kind.name == "Array":
                return _holding(callee, site, kind.arguments)
            held = _holding(callee, site, ((kind,) if kind else (),))
            return (*held, Literal(site.file, Items(call.arguments), site.frame))
        if method in standard.COPIES_ARGUMENT and call.arguments:
            copied = self._types.arguments_of(self._types.of_argument(site, call.arguments[0]))
            return _holding(callee, site, copied) if copied else None
        return None

    def _arguments(self, value: Value | None) -> Arguments:
        if type(value) is Foreign:
            return value.arguments if value.name.endswith("()") else ()
        if type(value) is Instance or (type(value) is Literal and type(value.expression) is Items):
            return self._types.arguments_of(self._types.of(value))
        return ()

    def _instances(self, kinds: Values) -> Values:
        return instantiate(self._resolver, kinds)


def _holding(callee: Foreign, site: Site, arguments: Arguments) -> Values:
    return (Foreign(f"{callee.name}()", callee, site, arguments, callee.certain),)


def _is_group(value: Value) -> bool:
    return type(value) is Foreign and value.name == "IGrouping()"
