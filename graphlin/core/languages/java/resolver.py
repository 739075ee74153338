"""Resolves Java's imports and simple names."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import Name, Role
from graphlin.core.facts.file import FileFacts, Import
from graphlin.core.facts.manifests import generated_key
from graphlin.core.languages.java.declarations import COMPACT
from graphlin.core.languages.java.manifests import BUILD
from graphlin.core.languages.nominal.conventions import ALIAS, STATIC, prefixes, qualify
from graphlin.core.languages.nominal.resolver import NominalResolver
from graphlin.core.link.resolver import Package, PackKnowledge, Target, Unresolved
from graphlin.core.link.values import Class, Foreign, Module, Values, merge

_STANDARD = re.compile(
    r"(java|jdk|sun|com\.sun|org\.(w3c\.dom|xml\.sax|ietf\.jgss)|javax\.(annotation\.processing|crypto|imageio|lang"
    r"|management|naming|net|print|rmi|script|security|sound|sql|swing|tools|accessibility|xml(?!\.(bind|ws))))(\.|$)"
)
_SHORT_NAMES = r"lombok|junit|reactor|okhttp3|okio|retrofit2|feign|dagger|picocli|android\b"
_WELL_KNOWN = re.compile(
    rf"{_SHORT_NAMES}|(javax|jakarta|io\.grpc|com\.(google|fasterxml)|org\.(apache|junit|slf4j|springframework))\b"
)
"""Matches libraries that commonly arrive through another dependency, or under a group of another name."""
_PACKAGE = re.compile(
    rf"{_SHORT_NAMES}"
    r"|(com\.(google|github|fasterxml|azure|squareup)|org\.(apache|eclipse)|io\.github|software\.amazon)\.\w+"
    r"|\w+(\.[a-z]\w*)?"
)
"""Matches the leading names of a package that tell one library from another."""
_JDK_CLASS = re.compile(
    r"(?:[A-Z]\w*)?(List|Map|Set|Queue|Deque|Stream|Future|Exception|Error|Buffer|Builder|Reader|Writer|Function)"
    r"|(Atomic|Thread|Optional|Local|Collect|String|Object|Executor)\w*|System|Math|Class|Runtime|Process|Integer|Long"
    r"|Double|Float|Short|Byte|Boolean|Character|Number|Iterable|Iterator|Arrays|Vector|Stack|Hashtable|Properties"
    r"|Date|Calendar|Duration|Instant|Supplier|Pattern|Matcher|Files?|Paths?|Field|Method|UUID|UR[IL]"
)
"""Matches the names of the JDK's common classes, which are not taken for those of a library that is imported whole."""
_ONLY_ANNOTATIONS = re.compile(r"^lombok|\.(annotations?|constraints|stereotype|inject)(\.|$)")
_LONGEST_DOMAIN = 3
_ROOTS = frozenset({"java", "javax", "jakarta", "org", "com", "io", "net"})


class JavaResolver(NominalResolver):
    language = "java"
    build_reader = BUILD

    def targets(self, file: FileFacts, statement: Import) -> Iterator[Target]:
        specifier = statement.specifier
        if found := self.qualified(file, specifier):
            yield from (Module(cls.file) for cls in found if type(cls) is Class)
            return
        package, _, types = re.sub(r"\.(?=[A-Z])", " ", specifier, count=1).partition(" ")
        if _STANDARD.match(specifier) or self._is_skipped(package, types.partition(".")[0]):
            return
        if not self.has_namespace(file, package) and not _is_near(file.namespace, package):
            if self.classes.builds.generates(file.path) and self.project.lookup(generated_key(package)):
                return
            yield from (
                Package("maven", name[0], self._may_be_generated(file, name[0]))
                for name in [_PACKAGE.match(specifier)]
                if name
            )
        elif (types or not self.has_namespace(file, package)) and not self.classes.builds.generates(file.path):
            yield Unresolved(specifier)

    def _may_be_generated(self, file: FileFacts, library: str) -> bool:
        """Whether the build has a code generator, and no dependency whose group starts as this library's name does."""
        builds = self.classes.builds
        if _WELL_KNOWN.match(library) or not builds.generates(file.path):
            return False
        return all(group.split(".")[:2] != library.split(".")[:2] for group in builds.packages(file.path, library))

    def _is_skipped(self, package: str, name: str) -> bool:
        ending = f"{package.replace('.', '/')}/{name}.java"
        paths = [path for path in self.project.lookup(f"java file {name}.java") if path.endswith(ending)]
        return any(file.skipped or file.unparsed for file in map(self.project.file, paths) if file)

    def imported(self, file: FileFacts, statement: Import) -> Values:
        """The type that an import names. For a static import, that is the type which has the member."""
        return self.qualified(file, statement.specifier) or (Foreign(statement.specifier),)

    def global_name(self, file: FileFacts, name: Name) -> Values:
        found = self.evaluator.export(file, COMPACT + name.name) if name.role == Role.CALLEE else None
        found = found or self._imported_singly(file, name)
        if not found and name.role != Role.CALLEE:
            found = self.classes.named(file, qualify(file.namespace, name.name))
        found = found or self._imported_on_demand(file, name)
        if found or name.role == Role.CALLEE:
            return found
        is_certain = name.role == Role.TYPE or name.name[:1].isupper() or name.name in _ROOTS
        package = () if name.name[:1].isupper() else self.in_namespace(file, "", name.name)
        return package or (Foreign(qualify(self._library_package(file, name.name), name.name), certain=is_certain),)

    def opened(self, file: FileFacts) -> list[str]:
        return [each.specifier for each in file.imports if each.wildcard and not each.style]

    def _library_package(self, file: FileFacts, name: str) -> str:
        """The package, among those imported with a wildcard, that holds a library's class. It is empty if unknown."""
        opened = self.opened(file) if name[:1].isupper() else []
        known = {package: self.evaluator.pack_knowledge(package, name) for package in opened}
        if named := [package for package in opened if known[package] is PackKnowledge.CLASS]:
            return named[0]
        if PackKnowledge.PACKAGE not in known.values() or _JDK_CLASS.fullmatch(name):
            return ""
        # A rule covers a whole package. The class is in it only if no other library could have supplied it.
        rivals = [each for each in opened if not (_STANDARD.match(each) or _ONLY_ANNOTATIONS.search(each))]
        rivals = [each for each in rivals if not self.has_namespace(file, each)]
        libraries = {found[0] for found in map(_PACKAGE.match, rivals) if found}
        return next((each for each in rivals if known[each] is PackKnowledge.PACKAGE and len(libraries) == 1), "")

    def _imported_singly(self, file: FileFacts, name: Name) -> Values:
        statics = self.evaluator.export(file, f"{ALIAS}{STATIC} {name.name}") or ()
        types = self.evaluator.export(file, ALIAS + name.name) if name.role != Role.CALLEE else None
        return types or merge(self.member(file, owner, name.name, name.role) for owner in statics)

    def _imported_on_demand(self, file: FileFacts, name: Name) -> Values:
        found: list[Values] = []
        libraries = []
        for statement in file.imports:
            if not statement.wildcard:
                continue
            owners = [cls for cls in self.qualified(file, statement.specifier) if type(cls) is Class]
            for cls in owners:
                role = name.role if statement.style else Role.TYPE
                found.append(self.declared_member(self.evaluator.members.lineage(cls), name.name, role, cls) or ())
            if not owners and statement.style:
                libraries.append(statement.specifier)
            elif not owners and name.role != Role.CALLEE:
                found.append(self.classes.named(file, qualify(statement.specifier, name.name)))
        guessed = tuple(Foreign(f"{owner}.{name.name}") for owner in libraries if name.role == Role.CALLEE)
        return merge(found) or guessed


def _is_near(own: str, other: str) -> bool:
    """Guess whether package `other` is the project's own, by how much of its name it shares with package `own`."""
    library = _PACKAGE.match(other)
    shared = next((each for each in prefixes(own) if f"{other}.".startswith(f"{each}.")), "")
    if not shared or library is None:
        return False
    is_domain = len(root := shared.partition(".")[0]) <= _LONGEST_DOMAIN or root in _ROOTS
    return shared == own or not is_domain or len(shared) > len(library[0])
