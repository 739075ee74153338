"""What all rules have in common, and the sets and tables in which recognisers look them up."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, dataclass_transform

from attrs import asdict, frozen

UNTYPED = "?"
"""The start of the name of a value of unknown type, which is named by how it is written: `?.db.query()`."""
T = TypeVar("T")
K = TypeVar("K", bound="Rule")
R = TypeVar("R", bound="CallRule")


@frozen
class ArgumentPlace:
    """Where a call takes a value: at a position counted from 0, under a keyword, or as a field of an options record."""

    position: int | None = None
    keywords: tuple[str, ...] = ()
    """Each is tried as a keyword, then as a field of any record passed, before the position is."""


FIRST, NO_ARGUMENT = ArgumentPlace(0), ArgumentPlace()


def keyword(*names: str) -> ArgumentPlace:
    return ArgumentPlace(keywords=names)


@dataclass_transform(kw_only_default=True)
class Rule:
    """The base class of a pack's rules. Each subclass is one kind, whose fields are the keys of its TOML table."""

    __attrs_attrs__: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        # Nothing compares or prints a rule, and generating those methods for so many classes would slow every scan.
        frozen(cls, kw_only=True, slots=False, eq=False, repr=False)


class CallRule(Rule):
    """Matches calls by their resolved name, such as `redis.Redis().rpush`. A subclass says what such a call means."""

    on: tuple[str, ...] = ()
    """Patterns for all that stands before the last dot."""
    bare: bool = False
    """Whether it matches the name with nothing before it too, as a global function or a default export is called."""
    calls: tuple[str, ...]
    """The names after the last dot."""

    def __attrs_post_init__(self) -> None:
        if not (self.on or self.bare):
            raise ValueError('it needs `on`, such as on = ["redis.Redis()"], or else bare = true')


class LibraryCall(CallRule):
    """A rule for a database's or broker's calls, which may also match where the receiver's type is unknown."""

    on_untyped: tuple[str, ...] = ()
    """Patterns for such a receiver as it is written: `*session` fits `session.add(…)` and `self.session.add(…)`."""


class RuleTable(Generic[R]):
    """Indexes call rules, to find the first that matches a callee's full name, such as `redis.Redis().rpush`."""

    def __init__(self, rules: Iterable[R]) -> None:
        self.by_name: dict[str, list[R]] = {}
        self.untyped_names: set[str] = set()
        for rule in rules:
            self.untyped_names.update(rule.calls if isinstance(rule, LibraryCall) and rule.on_untyped else ())
            for name in rule.calls:  # A bare name may hold a dot, as a package's such as `socket.io-client` does.
                self.by_name.setdefault(name.rpartition(".")[2], []).append(rule)
        self.match: Callable[[str], R | None] = lru_cache(1024)(self._match)

    def _match(self, callee: str) -> R | None:
        receiver, _, name = callee.rpartition(".")
        for rule in self.by_name.get(name, ()):
            patterns = rule.on_untyped if callee.startswith(UNTYPED) and isinstance(rule, LibraryCall) else rule.on
            if (rule.bare and callee in rule.calls) or (name in rule.calls and matches(receiver, patterns)):
                return rule
        return None


def matches(text: str, patterns: tuple[str, ...]) -> bool:
    """Whether the whole text fits one of a pack's patterns, in which `*` stands for anything."""
    return text.startswith(_starts(patterns)) and _compiled(patterns).fullmatch(text) is not None


@cache
def _starts(patterns: tuple[str, ...]) -> tuple[str, ...]:
    # Trying these first spares compiling the many patterns for libraries that a project does not use.
    return tuple(pattern.partition("*")[0] for pattern in patterns)


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(as_regex, patterns)))


def as_regex(pattern: str, anything: str = ".") -> str:
    """The regular expression for a pack's pattern, in which each `*` stands for a run of `anything`."""
    first, *rest = map(re.escape, pattern.split("*"))
    # Atomic groups keep a pattern with many stars from taking exponential time.
    middle = "".join(f"(?>{anything}*?{part})" for part in rest[:-1])
    return first + middle + (f"{anything}*{rest[-1]}" if rest else "")


class Pack(NamedTuple):
    """The rules of one TOML file."""

    path: str
    languages: tuple[str, ...]
    """Those of the files that it applies to. With none, it applies to all."""
    rules: tuple[Rule, ...]
    version: bytes = b""
    """A hash of the text of a project's own pack. A built-in one changes only with Graphlin."""


class RuleSet:
    """The rules of some packs. Where two rules match the same thing, the one in the earlier pack wins."""

    def __init__(self, packs: Iterable[Pack]) -> None:
        self.packs = tuple(packs)
        self.version = b"".join(pack.version for pack in self.packs)
        self._memo: dict[object, Any] = {}

    def __reduce__(self) -> tuple[type["RuleSet"], tuple[object, ...]]:
        return RuleSet, (self.packs,)

    def for_language(self, language: str | None) -> "RuleSet":
        """The rules that apply to files of one language."""
        applying = (pack for pack in self.packs if not pack.languages or language in pack.languages)
        return self.once(language, lambda: RuleSet(applying))

    def all(self, kind: type[K]) -> tuple[K, ...]:
        """The rules of one kind, in order."""
        rules = (rule for pack in self.packs for rule in pack.rules if isinstance(rule, kind))
        return self.once(kind, lambda: tuple(rules))

    def joined(self, kind: type[K]) -> K:
        """Merge all rules of one kind into a single rule. Lists are concatenated; otherwise the first value wins."""
        return self.once((_join, kind), lambda: _join(kind, self.all(kind)))

    def table(self, kind: type[R]) -> RuleTable[R]:
        """Get an index for looking up, by a callee's name, the rules of the class `kind` and its subclasses."""
        return self.once((RuleTable, kind), lambda: RuleTable(self.all(kind)))

    def derived(self, build: Callable[["RuleSet"], T]) -> T:
        """Compute something from these rules, such as an index, and cache it under the function `build`."""
        return self.once(build, lambda: build(self))

    def once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = make()
        value: T = self._memo[key]
        return value


def _join(kind: type[K], rules: tuple[K, ...]) -> K:
    keys: dict[str, Any] = {}
    for key, value in (item for rule in rules for item in asdict(rule, recurse=False).items()):
        keys[key] = keys.get(key, ()) + value if isinstance(value, tuple) else keys.get(key) or value
    return kind(**keys)


class OwnLibrary(Rule):
    """A rule that treats some of the project's files as a named library, so that rules can match calls into them."""

    name: str
    files: tuple[str, ...]


def library_of(rules: RuleSet, path: str) -> str | None:
    """The name of the library that a pack says this file belongs to."""
    return next((library.name for library in rules.all(OwnLibrary) if matches(path, library.files)), None)
