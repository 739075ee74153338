"""Finds the interfaces that Go's types satisfy, without comparing every type with every interface."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, takewhile
from posixpath import dirname
from typing import NamedTuple

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.languages.go import names
from graphlin.core.languages.go.packages import GoPackageResolver
from graphlin.core.limits import Limit
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.resolver import Folder
from graphlin.core.link.values import Class, Foreign, Function, Instance, Values

ALIKE = Limit(16, "interfaces with the same methods")
_WORK_A_SIGNATURE = 30
_TYPE_PARAMETER = "<type parameter "

Methods = dict[str, frozenset[object]]
"""The signatures of some methods, by name. Files for different platforms may give one method several."""


class _Alike(NamedTuple):
    """Interfaces that ask for the same."""

    wanted: Methods
    standard: frozenset[str]
    """The methods that they embed from the standard library, which are known by name alone."""
    interfaces: list[Class]


_BySignature = dict[str, dict[object, list[_Alike]]]


class Interfaces:
    """Matches one file's types with the project's interfaces, by their methods' names and then by their signatures."""

    def __init__(self, resolver: GoPackageResolver, file: FileFacts) -> None:
        self._resolver, self._evaluator, self._project = resolver, resolver.evaluator, resolver.project
        self._file, self._home = file, dirname(file.path)
        self._indexes: dict[str, _BySignature] = {}
        self._offered: dict[tuple[Class, str], frozenset[object]] = {}
        self._any_offered: set[str] = set()
        """The names of the methods of all the file's types."""
        self._imported: set[str] = set()

    def satisfied(self) -> Iterator[tuple[Class, Class, int]]:
        """Pair each of the file's types with the interfaces that it satisfies, and the line to cite."""
        file, lineage = self._file, self._evaluator.members.lineage
        types = [
            (cls, offered)
            for index, each in enumerate(file.definitions)
            if each.parent == MODULE and each.traits & (Trait.CLASS | Trait.INTERFACE) == Trait.CLASS
            if (offered := set().union(*map(self._method_names, lineage(cls := Class(file, index)))))
        ]
        if not types:
            return
        imported = [self._resolver.locate(self._home, each.specifier) for each in file.imports if not each.member]
        self._imported = {self._home, *(each.path for each in imported if type(each) is Folder)}
        self._any_offered = set().union(*(offered for _, offered in types))
        for cls, offered in types:
            embeds_library = Foreign in map(type, lineage(cls))
            keys = sorted(offered)
            for key in keys:
                for wanted, standard, interfaces in self._candidates(cls, offered, key):
                    self._evaluator.spend(2 * len(wanted))
                    if offered >= wanted.keys() and (embeds_library or offered >= standard) and self._has(cls, wanted):
                        for interface in ALIKE.cut(interfaces):
                            yield cls, interface, cls.definition.start_line
                            if (name := names.embedded(interface.definition.name)) not in keys:
                                keys.append(name)

    def _candidates(self, cls: Class, offered: set[str], key: str) -> Iterator[_Alike]:
        """The interfaces that are listed under a key, and whose rarest method a type has."""
        if key not in self._indexes:
            self._indexes[key] = _by_rarest_signature(self._read(key))
        index = self._indexes[key]
        for name in sorted(offered & index.keys()):
            for signature in (None, *self._of(cls, name)):
                yield from index[name].get(signature, ())

    def _read(self, key: str) -> list[_Alike]:
        """Look up the interfaces that are listed under a key, and group those that ask for the same."""
        groups: dict[object, _Alike] = {}
        for entry in self._project.lookup(names.interfaces_key(key)):
            path, name, *named = entry.split("\t")
            if not self._any_offered.issuperset(named) or not (declarer := self._project.file(path)):
                continue
            for interface in self._evaluator.export(declarer, name) or ():
                if type(interface) is Class and (found := self._wanted(interface)) and self._may_meet(interface, found):
                    groups.setdefault((frozenset(found.wanted.items()), found.standard), found).interfaces.append(
                        interface
                    )
        return list(groups.values())

    def _wanted(self, interface: Class) -> _Alike | None:
        """What an interface asks for, or None if no type in this file can have it."""
        unknown = tuple((Foreign(f"{_TYPE_PARAMETER}{at}>"),) for at in range(interface.definition.type_parameters))
        cls = Class(interface.file, interface.index, unknown)
        members, wanted, standard = self._evaluator.members, Methods(), set[str]()
        for part in members.lineage(cls):
            if isinstance(part, Foreign):
                standard.update(names.STANDARD_INTERFACES.get(part.name, ()))
                continue
            for name in self._project.members(part.file, part.definition):
                if not name[0].isupper() and dirname(part.file.path) != self._home:
                    return None
                wanted[name] = self._signatures(members.own(part, name, Instance(cls)) or ())
        return _Alike(wanted, frozenset(standard), []) if wanted else None

    def _may_meet(self, interface: Class, asked: _Alike) -> bool:
        """Whether this file's types may be used as an interface. The less it asks, the closer the two must be."""
        file, other, resolver = self._file, interface.file, self._resolver
        home, folder = self._home, dirname(other.path)
        if folder in self._imported:
            return other in resolver.declaring(folder, interface.definition.name, file if folder == home else None)
        if names.is_test_file(file.path) or file.namespace == other.namespace == "main":
            return False
        (name, *others), ours = asked.wanted, resolver.importers(home)
        if folder in ours or home in resolver.importers(folder):
            return True
        if not others and name in names.STANDARD_METHODS:
            return False
        if not ours.isdisjoint(resolver.importers(folder)):
            return True
        is_plain = not others and name.istitle() and (interface.definition.type_parameters or self._is_bare(interface))
        return not is_plain and resolver.nearest(home, "go.mod") == resolver.nearest(folder, "go.mod")

    def _is_bare(self, interface: Class) -> bool:
        """Whether an interface's methods take nothing, as `Name()` does."""
        members = self._evaluator.members
        methods = (each for name in self._method_names(interface) for each in members.of(Instance(interface), name))
        return not any(each.definition.parameters for each in methods if type(each) is Function)

    def _has(self, cls: Class, wanted: Methods) -> bool:
        given: dict[str, object] = {}
        return all(
            any(_fits(one, other, given) for one in signatures for other in self._of(cls, name))
            for name, signatures in wanted.items()
        )

    def _of(self, cls: Class, name: str) -> frozenset[object]:
        """The signatures of a type's method."""
        if (cls, name) not in self._offered:
            self._offered[cls, name] = self._signatures(self._evaluator.members.of(Instance(cls), name))
        return self._offered[cls, name]

    def _signatures(self, methods: Values) -> frozenset[object]:
        self._evaluator.spend(_WORK_A_SIGNATURE * len(methods))
        return frozenset(_signature(self._evaluator, each) for each in methods if type(each) is Function)

    def _method_names(self, cls: Class | Foreign) -> list[str]:
        if isinstance(cls, Foreign):
            return []
        if cls.definition.traits & Trait.INTERFACE:
            return list(self._project.members(cls.file, cls.definition))
        return self._project.lookup(names.methods_key(dirname(cls.file.path), cls.definition.name))


def _by_rarest_signature(groups: list[_Alike]) -> _BySignature:
    """Index interfaces by the method that the fewest others ask for. A generic one goes under no signature."""
    counts = Counter(method for group in groups for method in group.wanted.items())
    index: _BySignature = {}
    for group in groups:
        name, signatures = min(group.wanted.items(), key=counts.__getitem__)
        for signature in (None,) if group.interfaces[0].definition.type_parameters else signatures:
            index.setdefault(name, {}).setdefault(signature, []).append(group)
    return index


def _signature(evaluator: Evaluator, method: Function) -> object:
    file, definition, receiver = method.file, method.definition, method.receiver or method
    members, frame, scope = evaluator.members, None, Class(file, method.index)
    if definition.parent != MODULE and file.definitions[definition.parent].type_parameters:
        scope = Class(file, method.index, (), members.frame(Class(file, definition.parent), receiver))
        frame = members.frame(scope, receiver)
    later = (members.own(scope, names.result_name(at), receiver) for at in count(1))
    return (
        tuple((each.rest, _shape(evaluator.evaluate(file, each.declared, frame))) for each in definition.parameters),
        _shape(evaluator.evaluate(file, definition.declared, frame)),
        tuple(_shape(each or ()) for each in takewhile(lambda each: each is not None, later)),
    )


def _shape(types: Values) -> object:
    """Reduce a type to a comparable key, for matching a method's signature with an interface's."""
    kind = next((each.cls if type(each) is Instance else each for each in types), None)
    if isinstance(kind, Class):
        return (kind.file, kind.index), tuple(map(_shape, kind.arguments))
    if not isinstance(kind, Foreign) or kind.name == "any":
        return None
    name = kind.name.removesuffix("()")
    return (name, tuple(map(_shape, kind.arguments))) if kind.arguments else name


def _fits(wanted: object, offered: object, given: dict[str, object]) -> bool:
    """Whether two signatures are the same once each type parameter is `given` one type."""
    if isinstance(wanted, str) and wanted.startswith(_TYPE_PARAMETER):
        return given.setdefault(wanted, offered) == offered
    if wanted != offered and isinstance(wanted, tuple) and isinstance(offered, tuple) and len(wanted) == len(offered):
        return all(_fits(one, other, given) for one, other in zip(wanted, offered, strict=True))
    return wanted == offered
