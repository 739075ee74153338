"""Tells from a callee's name alone, such as `stripe().customers.create`, which service it calls, if any.

Such a name is a library, then *steps* that `()` divides. The first step must be one that the library's entry allows.
Each later one counts as long as all before it gave a client or a part of one, and not a response.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from graphlin.core.system.packs.rules import RuleSet, as_regex
from graphlin.core.system.strings import setting_key
from graphlin.core.system.vendors.catalogue import VendorCatalogue
from graphlin.core.system.vendors.rules import WORD, Vendor, VendorChoice, VendorFamily, VendorIdioms

ITSELF = "default"
"""The step that calls the very thing that an entry names, such as a default export."""
_BOUNDARY = re.compile(r"[./(]|$")
_ARGUMENT = re.compile(r"(?<=[a-z])(From|With)[A-Z].*")
"""The end of a name such as `NewFromConfig`, which says what a function takes and not what it gives."""


class LibraryUse(NamedTuple):
    """What a callee's name says of a call into a vendor's library."""

    vendor: Vendor
    library: str
    steps: tuple[str, ...]
    gives_client: bool


class _Entry(NamedTuple):
    library: str
    patterns: tuple[str, ...]


class VendorLibraries:
    """The vendors' libraries of one language. Get it with `rules.derived(VendorLibraries)`."""

    def __init__(self, rules: RuleSet) -> None:
        self.idioms = rules.joined(VendorIdioms)
        self.catalogue = rules.derived(VendorCatalogue)
        self._choices = rules.table(VendorChoice)
        self._entries: dict[str, list[tuple[Vendor, _Entry]]] = {}
        key = self.idioms.libraries
        for vendor in rules.all(Vendor):
            for entry in map(_entry, getattr(vendor, key, ())):
                self._entries.setdefault(entry.library, []).append((vendor, entry))
        self._families = [
            (family.group, _entry(each)) for family in rules.all(VendorFamily) for each in getattr(family, key, ())
        ]
        self._family_starts = tuple(re.split(r"[*{]", entry.library)[0] for _, entry in self._families)
        self._roots = {_BOUNDARY.split(library, 1)[0] for library in self._entries}
        self.use = lru_cache(1 << 14)(self._use)
        self.is_known = lru_cache(1 << 14)(self._is_known)

    def _is_known(self, name: str) -> bool:
        return bool(self.use(name) or self.choice_in(name))

    def has_root(self, name: str) -> bool:
        return _BOUNDARY.split(name, 1)[0] in self._roots or name.startswith(self._family_starts)

    def _use(self, name: str) -> LibraryUse | None:
        for vendor, entry, rest in self._libraries_in(name):
            steps = steps_of(rest)
            if self._allows(entry.patterns, steps[0]):
                is_factory = any(fits(each, self.idioms.factories) for each in (steps[0], _last(steps[0])))
                return self.followed(vendor, entry.library, steps, is_factory)
        return None

    def followed(self, vendor: Vendor, library: str, steps: tuple[str, ...], starts_client: bool) -> LibraryUse | None:
        """Follow the steps from a library's first call. `starts_client` says that this is sure to give a client."""
        names = [setting_key(_last(step)) for step in steps]
        gives_client, is_building = True, False
        for position, name in enumerate(names):
            if not gives_client or (position and "[]" in steps[position]):
                return None
            is_handle = fits(name, self.idioms.handles) and not fits(name, vendor.writes)
            gives_client = is_building or (starts_client and not position) or is_handle
            is_building = "builder" in name or (is_building and not name.startswith("build"))
        last_names = (names[-1], ".".join(map(setting_key, steps[-1].split(".")[-2:])))
        is_helper = any(fits(it, self.idioms.helpers) for it in last_names) and not (starts_client and len(steps) == 1)
        return None if is_helper else LibraryUse(vendor, library, steps, gives_client)

    def choice_in(self, name: str) -> tuple[VendorChoice, str] | None:
        """The rule for the step in a name whose argument picks a service, and the name up to that step."""
        end = 0
        for step in name.split("()"):
            end += len(step)
            if step.rpartition(".")[2] in self._choices.by_name and (rule := self._choices.match(name[:end])):
                return (rule, name[:end]) if rule.gives_client or end == len(name) else None
            end += len("()")
        return None

    def named(self, name: str) -> Vendor | None:
        """The service of a library that is named and not called, as in a setting."""
        listed = [(vendor, entry, rest) for vendor, entry, rest in self._libraries_in(name) if "(" not in rest]
        allowed = (vendor for vendor, entry, rest in listed if self._allows(entry.patterns, steps_of(rest)[0]))
        return next(allowed, None)

    def _libraries_in(self, name: str) -> Iterator[tuple[Vendor, _Entry, str]]:
        """List the entries whose library a name starts with, the longest first, each with the rest of the name."""
        if _BOUNDARY.split(name, 1)[0] in self._roots:
            for end in reversed([each.start() for each in _BOUNDARY.finditer(name)]):
                yield from ((vendor, entry, name[end:]) for vendor, entry in self._entries.get(name[:end], ()))
        yield from ((vendor, entry, "") for vendor, entry in self._entries.get(f"*.{_last(name)}", ()))
        if name.startswith(self._family_starts):
            for start, (group, entry) in zip(self._family_starts, self._families, strict=True):
                found = name.startswith(start) and family_pattern(entry.library).match(name)
                if found and (vendor := self.catalogue.named(group, found[1])):
                    yield vendor, entry, name[found.end() :]

    def _allows(self, patterns: tuple[str, ...], step: str) -> bool:
        """Whether an entry's patterns allow a first step, judged by its class or function or as a whole."""
        refused = tuple(each[1:] for each in patterns if each.startswith("!"))
        wanted = tuple(each for each in patterns if each != "*" and not each.startswith("!"))
        *before, last = names = re.split("[./]", step)
        owner = before[-1] if before and before[-1][:1].isupper() else ""
        if any(fits(name, refused) for name in names):
            return False
        if any(fits(each, wanted) for each in (step, owner, last) if each):
            return True
        subject = owner if owner and last[:1].islower() else last  # A static method is judged by its class.
        is_usual = "*" in patterns or (not wanted and fits(subject, self.idioms.calls))
        return is_usual and not any(fits(_ARGUMENT.sub("", name), self.idioms.data) for name in names)


def steps_of(rest: str) -> tuple[str, ...]:
    return tuple(step.lstrip("./") or ITSELF for step in rest.split("()"))


def fits(name: str, patterns: tuple[str, ...]) -> bool:
    """Whether a name fits a pattern, in which `*` stays within one name and `[a-z]` or `[A-Z]` is one letter."""
    return bool(patterns) and _name_pattern(patterns).fullmatch(name) is not None


@cache
def family_pattern(library: str) -> re.Pattern[str]:
    """The expression for the start of a name in a family, whose group is the word for the service."""
    before, _, after = library.partition(WORD)
    return re.compile(rf"{as_regex(before)}([\w-]+?){re.escape(after)}(?=[./(]|$)")


@cache
def _name_pattern(patterns: Sequence[str]) -> re.Pattern[str]:
    joined = "|".join(as_regex(each, "[^./]") for each in patterns)
    return re.compile(joined.replace(r"\[a\-z\]", "[a-z]").replace(r"\[A\-Z\]", "[A-Z]"))


def _entry(text: str) -> _Entry:
    library, _, patterns = text.partition(": ")
    return _Entry(library, tuple(patterns.split()))


def _last(name: str) -> str:
    return name.rpartition(".")[2]
