"""Special names that Go's walker and resolver share. None of them can be written in Go."""

import re

SLICE, MAP, CHANNEL, FUNCTION = "<slice>", "<map>", "<chan>", "<func>"
"""The names under which Go's built-in types are treated as generics. A function's one argument is its first result."""
KEY = "<key>"
"""The subscript that gives the first variable of a `range`."""
UNDERLYING = "<underlying>"
"""The member of a named type that is a value of the type it was declared as."""
USED = "used"
"""The style of the import that is recorded for each use of `package.Name`."""

_BASIC = "bool byte complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16"
BASIC_TYPES = frozenset(f"{_BASIC} uint32 uint64 uintptr".split())
_FUNCTIONS = "append cap clear close complex copy delete imag len make max min new panic print println real recover"
PREDECLARED = BASIC_TYPES | {*_FUNCTIONS.split(), "any", "comparable", "error", SLICE, MAP, CHANNEL, FUNCTION}

_MAJOR_VERSION = re.compile(r"/v([2-9]|[1-9]\d+)(?=/|$)")
_DECORATION = re.compile(r"^go-|[.-]go$|\.v\d+$")


def result_name(position: int) -> str:
    """The name of the member that holds a function's second or later result. The first is the call's own value."""
    return f"#{position}"


def canonical(path: str) -> str:
    return _MAJOR_VERSION.sub("", path)


def likely_name(path: str) -> str:
    """The name that a package has by convention, given its import path."""
    return _DECORATION.sub("", canonical(path).rpartition("/")[2]).replace("-", "")
