"""Resolves the members of Rust's types, and the calls made on them."""

from typing import ClassVar

from msgspec.structs import replace

from graphlin.core.extract.structs import GIVEN, IMPLEMENTS
from graphlin.core.facts.expressions import MODULE, Attribute, Defined, Imported, Name
from graphlin.core.facts.file import CallKind, Trait
from graphlin.core.languages.rust import library, names
from graphlin.core.languages.rust.impls import Impls, type_name
from graphlin.core.languages.rust.paths import RustPathResolver
from graphlin.core.languages.rust.wrappers import Wrappers, family_of, wrap
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.generics import instantiate
from graphlin.core.link.structs import same_class
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value, Values, merge, possibly

_SUPPLIED = "<supplied>"
"""The name that stands for a method which a derive or a blanket impl gives one of the project's types."""
_SCALARS = frozenset(f"{name}()" for name in {*names.PRIMITIVES, names.TUPLE} - {"str"})
_CONSTRUCTORS = {"default": None, "from": None, "clone": None, "parse": None, "try_from": library.RESULT}


class RustResolver(RustPathResolver):
    opaque_types = library.MARKERS
    transparent_types: ClassVar = dict.fromkeys(library.POINTERS, slice(0, 1))

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._impls = Impls(evaluator)
        self._wrappers = Wrappers(self)

    def extra_bases(self, cls: Class) -> Values:
        files = map(self.project.file, self.project.lookup(names.traits_key(type_name(cls))))
        pairs = (each for file in files if file for each in self.implementations(file, IMPLEMENTS + type_name(cls)))
        return tuple(dict.fromkeys(base for owner, base, _ in pairs if same_class(owner, cls)))

    def extra_members(self, cls: Class, name: str, receiver: Value) -> Values | None:
        members = self.evaluator.members
        if name.endswith(GIVEN):
            return self.given(cls, name[:-1], name[1:-1], receiver)
        if found := self._impls.items(cls, name):
            return merge([members.bind(each, receiver) for each in found])
        if cls.definition.traits & Trait.INTERFACE:
            return None
        if any(type(base) is Class and members.own(base, name, receiver) for base in members.lineage(cls)[1:]):
            return None
        if name in library.KEEP_TYPE | library.KEEP_TEXT or (type(receiver) is Class and name in _CONSTRUCTORS):
            return (Foreign(f"{_SUPPLIED}.{name}", receiver),)
        if type(receiver) is not Instance or not self._impls.items(cls, "deref"):
            return None
        return members.of_all(instantiate(self, self._impls.items(cls, "Target")), name) or None

    def callees(self, values: Values, site: Site) -> Values:
        if site.call.name.endswith("!") or site.call.kind == CallKind.ANNOTATION:
            found = tuple(replace(each, certain=True) for each in values if type(each) is Foreign)
            name = site.call.name.removesuffix("!")  # It may come from a crate that `#[macro_use]` names.
            return found or (() if self.project.lookup(names.macro_key(name)) else (Foreign(name),))
        callee = site.call.callee
        is_method = callee is None or (type(callee) is Attribute and type(callee.base) is not Imported)
        if not values and is_method and site.call.name.isidentifier() and not self._has_method(site.call.name):
            return (Foreign(f"<unknown>.{site.call.name}"),)
        functions = [each for each in values if type(each) is Function]
        if len(functions) > 1 and len({each.definition.name for each in functions}) == 1:
            return self._impls.choose(functions, site)
        values = merge([self._library_callee(each) if type(each) is Foreign else (each,) for each in values])
        is_open = is_method and all(type(each) is Foreign for each in values)
        return (self._extension(site) if is_open else ()) or values

    def foreign_result(self, callee: Foreign, site: Site) -> Values | None:
        method, receiver = callee.name.rpartition(".")[2], callee.via
        if type(receiver) is Class and method in _CONSTRUCTORS:
            family = _CONSTRUCTORS[method]
            return wrap(family, (receiver,)) if family else (Instance(receiver),)
        if type(receiver) is Instance and method in library.KEEP_TEXT:
            return (Foreign("String()"),) if method == "to_string" else ()
        if method in ("parse", "from_str") and len(site.call.type_arguments) == 1:
            return wrap(library.RESULT, self.evaluator.evaluate(site.file, site.call.type_arguments[0], site.frame))
        return self._wrappers.result(callee, site)

    def says_all(self, declared: Values) -> bool:
        # Text and a library's values, such as a router, carry what made them.
        first = declared[0]
        if family_of(first):
            held = self._wrappers.held(first)
            return bool(held) and self.says_all(held)
        return type(first) is not Foreign or first.name in _SCALARS

    def subscripted(self, base: Value, keys: tuple[Values, ...]) -> Values | None:
        key = containers.constant(keys[0]) if keys else None
        if key == names.UNWRAP:
            return self._wrappers.unwrapped(base)
        if key == names.ERROR:
            return self._wrappers.held(base, 1) if family_of(base) == library.RESULT else ()
        if key == names.EACH:
            return self._wrappers.each(base)
        if key == names.PAYLOAD:
            return self._payload(base, keys[1], str(containers.constant(keys[2])), str(containers.constant(keys[3])))
        if type(base) is Instance:
            field = self.evaluator.members.of(base, f"{names.FIELD}{key}") if isinstance(key, int) else ()
            if (
                key == 0
                and not field
                and not self.project.member(base.cls.file, base.cls.definition, f"{names.FIELD}0")
            ):
                return (base,)  # As in `state.0`, where a wrapper such as `State<T>` stands for what it holds.
            return field or instantiate(self, self._impls.items(base.cls, "Output"))
        if type(base) is Function:
            return (base,)
        family = family_of(base) if type(base) is Foreign else None
        if family == names.TUPLE:
            return self._wrappers.held(base, key) if isinstance(key, int) else ()
        return self._wrappers.held(base, int(family == library.MAP)) if family else None

    def callback_parameter(self, callee: Value, site: Site, function: int, position: int) -> Values | None:
        if type(callee) is Foreign:
            return self._wrappers.closure_parameter(callee, position)
        if type(callee) is not Function:
            return None
        frame = self.evaluator.calls.frame(callee, site)
        for parameter, argument in zip(callee.definition.parameters, site.call.arguments[frame.shift :], strict=False):
            if type(argument) is Defined and argument.definition == function:
                kinds = self.evaluator.instances(callee.file, parameter.declared, frame)
                return merge([self._wrappers.held(each, position + 1) for each in kinds])
        return None

    def _library_callee(self, callee: Foreign) -> Values:
        """Resolve a method called on a library's type: to the project's own `impl` for it, or else the library's."""
        if callee.name.endswith(("()", "[]")):
            return (replace(callee, certain=False),)
        if not self._has_method(callee.name.rpartition(".")[2]):
            return (callee if callee.certain else replace(callee, certain=True),)
        return self._impls.of_library_type(callee) or (callee,)

    def _extension(self, site: Site) -> Values:
        """The method that a trait in scope adds to all types, or else may add to a library's that is not known."""
        name = site.call.name
        traits = self.project.lookup(names.method_key(name))
        if len(traits) != 1 or not traits[0]:
            return ()
        is_blanket = bool(self.project.lookup(names.blanket_key(traits[0])))
        found = self.free_name(site.file, Name(traits[0], MODULE), None) if is_blanket or "Ext" in traits[0] else ()
        methods = merge([self.evaluator.members.of(Instance(each), name) for each in found if type(each) is Class])
        return methods if is_blanket else possibly(methods)

    def _has_method(self, name: str) -> bool:
        return bool(self.project.lookup(names.method_key(name)))

    def _payload(self, kind: Value, matched: Values, variant: str, field: str) -> Values:
        """The value of a field that a pattern takes from a struct, or from one variant of an enum."""
        cls = kind.cls if type(kind) is Instance else kind
        if type(cls) is Foreign:
            is_pointer = cls.name in library.POINTERS
            return matched if is_pointer else (Foreign(f"{cls.name}().{field}", cls, certain=False),)
        if type(cls) is not Class:
            return ()
        known = (each for each in matched if type(each) is Instance and same_class(each.cls, cls))
        holder, members = next(known, Instance(cls)), self.evaluator.members
        found = members.own(holder.cls, f"{names.FIELD}{variant}.{field}", holder)
        return found if found is not None else members.own(holder.cls, names.FIELD + field, holder) or ()
