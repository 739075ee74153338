"""What a project declares about its files: in `graphlin.toml`, in `.gitattributes`, or by copying in a library."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum

from graphlin.core.patterns import compile_patterns, is_pattern

ATTRIBUTES_FILE = ".gitattributes"
_MANIFEST = "package.json"
_VENDOR_FOLDER = re.compile(r"(?:^|/)(?:vendor(?:s|ed)?|third[_-]?party|3rdparty)/", re.IGNORECASE)
_PACKAGE_MANAGER = re.compile(r"(modules|vendor)\.txt|autoload\.php|[^/]+\.dist-info/.*|bundle/ruby/.*")
"""Files that a package manager leaves in the folder that it fills."""
_NOTICE = re.compile(
    r"((UN)?LICEN[CS]E|COPYING)([._-][A-Z0-9][A-Z0-9.-]*)?(\.(txt|md|rst))?|[Ll]icen[cs]e(\.(txt|md))?"
    r"|\.cargo-checksum\.json|README\.chromium"
)
_ATTRIBUTE = re.compile(r"([-!]?)linguist-(vendored|generated)(?:=(\w+))?")
_ATTRIBUTES_LINE = re.compile(r'\s*(?:"([^"]+)"|([^\s#]\S*))\s+(.*linguist-.*)')
_WHOLE_LANGUAGE = re.compile(r"[*/]+(\.\w+)?")
"""A pattern such as `*.js`. People mark a whole language only to correct GitHub's statistics."""


class Declared(StrEnum):
    """What a project says that a file is. It overrules the file's name and its comments."""

    PRODUCT = "product"
    TEST = "test"
    EXAMPLE = "example"
    VENDORED = "vendored"
    GENERATED = "generated"
    OWN = "own"
    """Neither vendored nor generated."""


SKIPPED = (Declared.VENDORED, Declared.GENERATED)
CONFIGURABLE = tuple(each for each in Declared if each is not Declared.OWN)
"""The keys of `[files]` in `graphlin.toml`. Where two match a file, the earlier one wins."""


class Declarations:
    """Says what is declared of a path. It is made from the listing of a project, so make a new one as that changes."""

    def __init__(
        self, configured: Mapping[Declared, Sequence[str]], paths: Iterable[str], text_of: Callable[[str], str]
    ) -> None:
        """`configured` is the `[files]` table, and `text_of` gives the text of a `.gitattributes` among `paths`."""
        evidence = sorted(filter(may_declare, paths), key=len)
        self._configured = [(each, compile_patterns(configured[each])) for each in CONFIGURABLE if configured.get(each)]
        attributes = (path for path in evidence if path.endswith(ATTRIBUTES_FILE))
        own = _own_packages(evidence)
        lines = [
            each for path in attributes for each in _attributes(path.removesuffix(ATTRIBUTES_FILE), text_of(path), own)
        ]
        self._attributes = lines[::-1]
        self._libraries = tuple({folder for path in evidence if (folder := _copied_folder(path))})

    def of(self, path: str) -> Declared | None:
        for declared, patterns in self._configured:
            if patterns.match_file(path):
                return declared
        states: dict[Declared, bool | None] = {}
        for folder, matches, attribute, state in self._attributes:
            if path.startswith(folder) and attribute not in states and matches(path[len(folder) :]):
                states[attribute] = state
        if marked := next((attribute for attribute, state in states.items() if state), None):
            return marked
        if states.get(Declared.VENDORED) is not False and path.startswith(self._libraries):
            return Declared.VENDORED
        return Declared.OWN if False in states.values() else None


def may_declare(path: str) -> bool:
    """Whether a file or folder that appears, changes or goes at this path may change what is declared of others."""
    name = path.rpartition("/")[2]
    return name in (ATTRIBUTES_FILE, _MANIFEST) or bool(_VENDOR_FOLDER.search(path) or _NOTICE.fullmatch(name))


def _own_packages(paths: Sequence[str]) -> set[str]:
    """The folders with a manifest but no licence. People mark their own front end as vendored, for the statistics."""
    places = [path.rpartition("/") for path in paths if not _VENDOR_FOLDER.search(path)]
    licensed = {folder for folder, _, name in places if _NOTICE.fullmatch(name)}
    return {folder for folder, _, name in places if name == _MANIFEST} - licensed


def _attributes(
    folder: str, text: str, own_packages: Container[str]
) -> Iterator[tuple[str, Callable[[str], bool], Declared, bool | None]]:
    """Read the marks of a `.gitattributes`. The state is None where a line takes an earlier one back."""
    for line in filter(None, map(_ATTRIBUTES_LINE.match, text.splitlines())):
        pattern = line[1] or line[2]
        is_too_wide = _WHOLE_LANGUAGE.fullmatch(pattern) and (not folder or "." in pattern)
        for word in filter(None, map(_ATTRIBUTE.fullmatch, line[3].split())):
            state = None if word[1] == "!" else not word[1] and word[3] != "false"
            is_own = word[2] == Declared.VENDORED and (folder + pattern.lstrip("/")).rstrip("/*") in own_packages
            if not (is_too_wide or is_own) and is_pattern(pattern):
                yield folder, compile_patterns([pattern]).match_file, Declared(word[2]), state


def _copied_folder(path: str) -> str | None:
    """The folder that this file shows to be a third party's: it is a licence, say, within a folder named `vendor`."""
    for vendor in _VENDOR_FOLDER.finditer(path):
        inner, _, name = path[vendor.end() :].rpartition("/")
        if _PACKAGE_MANAGER.fullmatch(path, vendor.end()):
            return path[: vendor.end()]
        if inner and _NOTICE.fullmatch(name):
            return path.removesuffix(name)
    return None
