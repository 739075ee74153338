"""Finds the interfaces that Go's types satisfy, without comparing every type with every interface."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, takewhile
from posixpath import dirname

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.languages.go import names
from graphlin.core.languages.go.packages import GoPackageResolver
from graphlin.core.limits import Limit
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.resolver import Folder
from graphlin.core.link.values import Class, Foreign, Function, Instance, Values

ALIKE = Limit(16, "interfaces of one package with the same methods")
_WORK_A_SIGNATURE = 30

Methods = dict[str, frozenset[object]]
"""The signatures of some methods, by name. Files for different platforms may give one method several."""
Alike = tuple[Methods, list[str], list[Class]]
"""What some interfaces ask for, the methods that they name themselves instead of embedding, and the interfaces."""


class Interfaces:
    """Matches one file's types with interfaces, first by their methods' names and then by their signatures."""

    def __init__(self, resolver: GoPackageResolver) -> None:
        self._resolver, self._evaluator, self._project = resolver, resolver.evaluator, resolver.project
        self._indexes: dict[tuple[str, str], dict[str, dict[object, list[Alike]]]] = {}
        self._offered: dict[tuple[Class, str], frozenset[object]] = {}

    def satisfied(self, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
        """Pair a file's types with the interfaces that they satisfy, in its own package and those that it imports."""
        # An edge to an interface of any other package would invent a dependency.
        home = dirname(file.path)
        types = [
            (Class(file, index), own)
            for index, each in enumerate(file.definitions)
            if each.parent == MODULE and each.traits & (Trait.CLASS | Trait.INTERFACE) == Trait.CLASS
            if (own := set(self._project.lookup(names.methods_key(home, each.name))))
        ]
        if not types:
            return
        imported = [self._resolver.locate(home, each.specifier) for each in file.imports if not each.member]
        folders = dict.fromkeys([home, *(each.path for each in imported if type(each) is Folder)])
        for cls, own in types:
            offered = own.union(*map(self._method_names, self._evaluator.members.lineage(cls)[1:]))
            for folder in folders:
                for wanted, named, interfaces in self._candidates(cls, own, offered, folder):
                    self._evaluator.spend(2 * len(wanted))
                    if _may_have(own, offered, named) and all(wanted[each] & self._of(cls, each) for each in wanted):
                        yield from ((cls, each, cls.definition.start_line) for each in ALIKE.cut(interfaces))

    def _candidates(self, cls: Class, own: set[str], offered: set[str], folder: str) -> Iterator[Alike]:
        """The interfaces of a folder whose rarest method a type has."""
        by_method = self._resolver.interfaces_in(folder)
        for key in sorted(offered & by_method.keys()):
            entries = by_method[key]
            if len(entries) <= ALIKE.most:
                self._evaluator.spend(len(entries))
                yield from self._read(cls.file, folder, [each for each in entries if _may_have(own, offered, each[1:])])
                continue
            if (folder, key) not in self._indexes:
                self._indexes[folder, key] = _by_rarest_signature(self._read(cls.file, folder, entries))
            index = self._indexes[folder, key]
            for name in sorted(offered & index.keys()):
                for signature in self._of(cls, name):
                    yield from index[name].get(signature, ())

    def _read(self, file: FileFacts, folder: str, entries: list[list[str]]) -> list[Alike]:
        """Look up the listed interfaces, and group those that ask for the same."""
        groups: dict[object, Alike] = {}
        for name, *named in entries:
            for declarer in self._resolver.declaring(folder, name, file if folder == dirname(file.path) else None):
                for interface in self._evaluator.export(declarer, name) or ():
                    if type(interface) is Class and (wanted := self._wanted(file, interface)):
                        key = (frozenset(wanted.items()), frozenset(named))
                        groups.setdefault(key, (wanted, named, []))[2].append(interface)
        return list(groups.values())

    def _wanted(self, file: FileFacts, interface: Class) -> Methods | None:
        """The methods that an interface asks for, or None if no type in this file can be shown to have them."""
        members, wanted = self._evaluator.members, Methods()
        for part in members.lineage(interface):
            if type(part) is not Class:
                return None  # What a library's interface asks for is not known.
            for name in self._project.members(part.file, part.definition):
                if not name[0].isupper() and dirname(part.file.path) != dirname(file.path):
                    return None
                wanted[name] = self._signatures(members.own(part, name, Instance(part)) or ())
        return wanted

    def _of(self, cls: Class, name: str) -> frozenset[object]:
        """The signatures of a type's method."""
        if (cls, name) not in self._offered:
            self._offered[cls, name] = self._signatures(self._evaluator.members.of(Instance(cls), name))
        return self._offered[cls, name]

    def _signatures(self, methods: Values) -> frozenset[object]:
        self._evaluator.spend(_WORK_A_SIGNATURE * len(methods))
        return frozenset(_signature(self._evaluator, each) for each in methods if type(each) is Function)

    def _method_names(self, embedded: Class | Foreign) -> list[str]:
        if isinstance(embedded, Foreign):
            return []
        file, definition = embedded.file, embedded.definition
        detached = self._project.lookup(names.methods_key(dirname(file.path), definition.name))
        return [*detached, *self._project.members(file, definition)]


def _may_have(own: set[str], offered: set[str], named: list[str]) -> bool:
    """Whether a type has methods of all these names, and declares one of them itself."""
    return offered.issuperset(named) and not own.isdisjoint(named)


def _by_rarest_signature(groups: list[Alike]) -> dict[str, dict[object, list[Alike]]]:
    """Index interfaces by the name and signature of the method that the fewest others ask for."""
    counts = Counter(method for wanted, _, _ in groups for method in wanted.items())
    index: dict[str, dict[object, list[Alike]]] = {}
    for group in groups:
        name, signatures = min(group[0].items(), key=counts.__getitem__)
        for signature in signatures:
            index.setdefault(name, {}).setdefault(signature, []).append(group)
    return index


def _signature(evaluator: Evaluator, method: Function) -> object:
    file, definition = method.file, method.definition
    later = (evaluator.members.own(Class(file, method.index), names.result_name(at), method) for at in count(1))
    return (
        tuple((each.rest, _shape(evaluator.evaluate(file, each.declared))) for each in definition.parameters),
        _shape(evaluator.evaluate(file, definition.declared)),
        tuple(_shape(each or ()) for each in takewhile(lambda each: each is not None, later)),
    )


def _shape(types: Values) -> object:
    """Reduce types to a comparable key, for matching a method's signature with an interface's."""
    kinds = [each.cls if type(each) is Instance else each for each in types]
    return tuple(
        ((each.file, each.index) if isinstance(each, Class) else each.name, tuple(map(_shape, each.arguments)))
        for each in kinds
        if isinstance(each, Class) or (isinstance(each, Foreign) and each.name != "any")
    )
