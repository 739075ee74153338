"""Follows values into and out of options, results, collections and iterators, by the tables in `library`."""

from graphlin.core.facts.expressions import Items
from graphlin.core.languages.rust import library, names
from graphlin.core.languages.rust.library import CELL, ENTRY, MAP, OPTION, RESULT, SEQUENCE
from graphlin.core.link import containers
from graphlin.core.link.generics import instantiate
from graphlin.core.link.resolver import Resolver
from graphlin.core.link.values import Class, Foreign, Function, Literal, Site, Value, Values, merge

_WRAPPING = {"Some": OPTION, "Ok": RESULT, "std.iter.once": SEQUENCE, "std.iter.repeat": SEQUENCE}
_REWRAPPED = {"option": OPTION, "result": RESULT, "items": SEQUENCE, "entry": ENTRY}


def family_of(value: Value | None) -> str | None:
    """The family of standard generic types, such as `Option`, that a value belongs to, if its arguments are known."""
    if type(value) is Literal:
        return SEQUENCE if type(value.expression) is Items else None
    if type(value) is not Foreign or not value.arguments or not value.name.endswith("()"):
        return None
    name = value.name[:-2].rpartition(".")[2]
    return RESULT if name.endswith("Result") else library.FAMILIES.get(name)


def wrap(family: str, *held: Values) -> Values:
    """Make a value of a standard generic type that holds the given types or values."""
    return (Foreign(f"{family}()", None, None, held),)


class Wrappers:
    """Works out what goes into and comes out of Rust's standard generic types."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._evaluator = resolver.evaluator

    def held(self, wrapper: Value, position: int = 0) -> Values:
        if type(wrapper) is Literal:
            return containers.items(self._evaluator, self._resolver, wrapper)
        arguments = wrapper.arguments if type(wrapper) is Foreign else ()
        return self._instances(arguments[position]) if position < len(arguments) else ()

    def unwrapped(self, value: Value) -> Values:
        """What `?` or `unwrap` gives for a value. A library's value of unknown type stays as it is."""
        if family_of(value) in (OPTION, RESULT):
            return self.held(value)
        return (value,) if type(value) is Foreign else ()

    def each(self, value: Value) -> Values:
        family = family_of(value)
        if family == MAP:
            return wrap(names.TUPLE, self.held(value), self.held(value, 1))
        if family is not None:
            return self.held(value)
        if type(value) is Foreign:
            return (Foreign(f"{value.name}[]", value, certain=False),)
        return self._instances(self._evaluator.members.of(value, "Item"))

    def result(self, callee: Foreign, site: Site) -> Values | None:
        receiver, (owner, _, method) = callee.via, callee.name.rpartition(".")
        if callee.name in _WRAPPING:
            return wrap(_WRAPPING[callee.name], self._argument(site, 0))
        if callee.name == f"{names.FUNCTION}()":
            return self.held(callee)
        if callee.name in library.PASS_THROUGH or (owner in library.POINTERS and method in ("new", "clone", "pin")):
            return self._argument(site, 0)
        if receiver is None:
            return () if callee.name == "Err" else None
        if family := family_of(receiver):
            shape = library.METHODS.get(family, {}).get(method)
            return self._shaped(shape, family, receiver, site) if shape else (receiver,) if method == "clone" else None
        if type(receiver) is Foreign and "()" not in receiver.name:
            return self._constructed(receiver, method, site)
        is_unwrapped = library.METHODS[RESULT].get(method) in ("item", "result") and not method.startswith("get")
        if method in library.KEEP_TYPE or (method in library.KEEP_TEXT and type(receiver) is not Foreign):
            return (receiver,) if method != "into" or type(receiver) is Literal else ()
        return (receiver,) if is_unwrapped and type(receiver) is Foreign else None

    def closure_parameter(self, callee: Foreign, position: int) -> Values | None:
        family, method = family_of(callee.via), callee.name.rpartition(".")[2]
        if family is None or callee.via is None:
            return None
        if family == RESULT and method in library.ON_ERROR:
            return self.held(callee.via, 1)
        if family == MAP:
            return self.held(callee.via, position)
        if family == RESULT and method == "map_or_else":
            return ()
        return self.held(callee.via) if position or method not in library.FOLDS else ()

    def returned(self, functions: Values) -> Values:
        """What closures, functions or constructors give when a library calls them."""
        calls = self._evaluator.calls
        return merge(
            calls.returned(each, None) if type(each) is Function else instantiate(self._resolver, (each,))
            for each in functions
            if isinstance(each, Function | Class)
        )

    def _shaped(self, shape: str, family: str, receiver: Value, site: Site) -> Values:
        item = self.held(receiver, 1 if family == MAP else 0)
        if shape in _REWRAPPED:
            return wrap(_REWRAPPED[shape], item)
        match shape:
            case "item":
                return item
            case "error":
                return self.held(receiver, 1)
            case "guard":  # Only the standard library's locks can be poisoned.
                is_standard = type(receiver) is Foreign and receiver.name.startswith("std.sync")
                return wrap(RESULT, item) if is_standard else item
            case "keys":
                return wrap(SEQUENCE, self.held(receiver))
            case "pairs":
                return wrap(SEQUENCE, self.each(receiver))
            case "enumerated":
                return wrap(SEQUENCE, wrap(names.TUPLE, (), item))
            case "zipped":
                return wrap(SEQUENCE, wrap(names.TUPLE, item, merge(map(self.each, self._argument(site, 0)))))
            case "flattened":
                return wrap(SEQUENCE, merge(map(self.each, item)))
            case "collected":
                return self._collected(item, site)
            case "same":
                return (receiver,)
        made = self.returned(self._argument(site, len(site.call.arguments) - 1)) if site.call.arguments else ()
        if shape == "returned":
            return made
        return wrap(family, made if shape == "mapped" else merge(map(self.each, made)))

    def _collected(self, item: Values, site: Site) -> Values:
        """The result of `collect`: the type written for it, with `_` filled in from the items."""
        written = site.call.type_arguments
        made = self._evaluator.instances(site.file, written[0], site.frame) if written else ()
        family = family_of(made[0]) if made else None
        if family in (OPTION, RESULT):
            inner = self.held(made[0])
            is_known = inner and (family_of(inner[0]) is None or self.held(inner[0]))
            return made if is_known else wrap(family, wrap(SEQUENCE, merge(map(self.unwrapped, item))))
        return wrap(SEQUENCE, item) if family == SEQUENCE and not self.held(made[0]) else made

    def _constructed(self, kind: Foreign, method: str, site: Site) -> Values | None:
        family = library.FAMILIES.get(kind.name.rpartition(".")[2])
        if family is None or method not in ("new", "default", "with_capacity"):
            return None
        arguments = (self._argument(site, 0),) if family == CELL and site.call.arguments else kind.arguments
        return (Foreign(f"{kind.name}()", kind, site, arguments),)

    def _argument(self, site: Site, position: int) -> Values:
        return self._evaluator.calls.argument(site, position)

    def _instances(self, held: Values) -> Values:
        return merge(instantiate(self._resolver, (each,)) if _is_type(each) else (each,) for each in held)


def _is_type(value: Value) -> bool:
    return type(value) is Class or (type(value) is Foreign and "()" not in value.name and "[]" not in value.name)
