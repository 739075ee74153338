"""Tells whether a package's version is one that a range such as `^1.2.0` asks for, as npm's semver does."""

import operator
import re
from collections.abc import Callable, Iterator

_VERSION = r"v?([\dxX*]{1,16})(?:\.([\dxX*]{1,16}))?(?:\.([\dxX*]{1,16}))?(?:-([\w.-]+))?(?:\+[\w.-]+)?"
_COMPARATOR = re.compile(rf"(<=?|>=?|=|\^|~>?)?{_VERSION}", re.ASCII)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}

_Version = tuple[tuple[int, ...], bool, tuple[tuple[bool, int, str], ...]]
"""Its numbers, whether it is a release, and the parts of its prerelease tag. It sorts as versions do."""


def is_range(text: str) -> bool:
    """Whether a dependency's text is a range, and not a tag such as `latest`, an alias or an address."""
    return len(text) <= 256 and all(_COMPARATOR.fullmatch(word) for each in _options(text) for word in each)


def satisfies(version: str, wanted: str) -> bool:
    if wanted.strip() in ("", "*"):  # Package managers then take any version, or none.
        return True
    if not (is_range(wanted) and (found := _COMPARATOR.fullmatch(version))):
        return False
    own = _version(_numbers(found), found[5])
    for words in _options(wanted):
        bounds = [bound for each in map(_COMPARATOR.fullmatch, words) if each for bound in _bounds(each)]
        is_offered = own[1] or any(bound[0] == own[0] and bound[2] for _, bound in bounds)
        if is_offered and all(test(own, bound) for test, bound in bounds):
            return True
    return False


def _options(text: str) -> list[list[str]]:
    spans = (re.sub(r"^(\S+) - ", r">=\1 <=", " ".join(each.split())) for each in text.split("||"))
    return [re.sub(r"(?<=[<>=~^]) ", "", each).split() for each in spans]


def _numbers(found: re.Match[str]) -> list[int]:
    written = [each if each and each.isdigit() else "" for each in found.group(2, 3, 4)]
    return [int(each) for each in written[: [*written, ""].index("")]]


def _version(numbers: list[int], tag: str | None) -> _Version:
    words = tag.split(".") if tag else []
    parts = ((False, int(each), "") if each.isdigit() else (True, 0, each) for each in words)
    return (*numbers, 0, 0, 0)[:3], tag is None, tuple(parts)


def _bounds(found: re.Match[str]) -> Iterator[tuple[Callable[[_Version, _Version], bool], _Version]]:
    sign, numbers = found[1] or "=", _numbers(found)
    lowest, fixed = _version(numbers, found[5]), len(numbers)
    if fixed == 3 and sign in _TESTS:
        yield _TESTS[sign], lowest
    elif fixed:
        if sign == "^":
            fixed = next((at for at, each in enumerate(numbers, 1) if each), fixed)
        above = numbers[: fixed if sign == "^" else 2]
        above[-1] += 1
        if sign not in ("<", "<="):
            yield operator.ge, _version(above, None) if sign == ">" else lowest
        if sign not in (">", ">="):
            yield operator.lt, _version(numbers if sign == "<" else above, "")
