"""The made-up names and look-up keys by which Go's walker passes what it finds to the resolver."""

import re
from posixpath import dirname

SLICE, MAP, CHANNEL, FUNCTION = "<slice>", "<map>", "<chan>", "<func>"
"""The names under which Go's built-in types are treated as generics. A function's one argument is its first result."""
KEY = "<key>"
"""The subscript that gives the first variable of a `range`."""
UNDERLYING = "<underlying>"
"""The member of a named type that is a value of the type it was declared as."""
OWN_PACKAGE = "<package>"
"""The name for a file's own package, through which it assigns to a variable of another file."""
USED = "used"
"""The style of the import that is recorded for each use of `package.Name`."""
CONSTRAINT = "go:build"
"""The key under which a file's facts hold its `//go:build` constraint."""

_BASIC = "bool byte complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16"
BASIC_TYPES = frozenset(f"{_BASIC} uint32 uint64 uintptr".split())
_FUNCTIONS = "append cap clear close complex copy delete imag len make max min new panic print println real recover"
PREDECLARED = BASIC_TYPES | {*_FUNCTIONS.split(), "any", "comparable", "error", SLICE, MAP, CHANNEL, FUNCTION}

_STREAMS = "Reader Writer Closer Seeker ReadWriter ReadCloser WriteCloser ReadWriteCloser ReadSeeker ReadSeekCloser"
STANDARD_INTERFACES = {
    "error": ["Error"],
    "fmt.Stringer": ["String"],
    "net/http.Handler": ["ServeHTTP"],
    "sort.Interface": ["Len", "Less", "Swap"],
    **{f"io.{name}": re.findall("Read|Write|Close|Seek", name) for name in _STREAMS.split()},
}
"""The methods of those interfaces of the standard library that others often embed."""
STANDARD_METHODS = frozenset({"Unwrap", "MarshalJSON", "UnmarshalJSON"}).union(*STANDARD_INTERFACES.values())
"""Methods that a type has for the standard library's sake, so that having one says little."""

_MAJOR_VERSION = re.compile(r"/v([2-9]|[1-9]\d+)(?=/|$)")
_DECORATION = re.compile(r"^go-|[.-]go$|\.v\d+$")


def result_name(position: int) -> str:
    """The made-up member name, such as `#1`, by which `err` in `v, err := f()` is read from the call's result."""
    return f"#{position}"


def canonical(path: str) -> str:
    """An import path without its major version, such as `/v2`."""
    return _MAJOR_VERSION.sub("", path)


def likely_name(path: str) -> str:
    """The name that a package has by convention, given its import path."""
    return _DECORATION.sub("", canonical(path).rpartition("/")[2]).replace("-", "")


def folder_entry(path: str) -> tuple[tuple[str, str], ...]:
    return ((f"go-files:{dirname(path)}", path),)


def package_key(folder: str) -> str:
    """The key for looking up the name of the Go package in a folder."""
    return f"go-package:{folder}"


def name_key(folder: str, name: str) -> str:
    """The key for looking up which files in a folder declare a name, or a method written as `Type.method`."""
    return f"go:{folder}:{name}"


def interfaces_key(method: str) -> str:
    """The key for looking up interfaces by one of their methods. Each is a path, a name and methods, with tabs."""
    return f"go-interfaces:{method}"


def embedded(interface: str) -> str:
    """What stands for a method in the key of an interface that only embeds others."""
    return f"<{interface}>"


def importers_key(path: str) -> str:
    """The key for looking up which folders import a package, given its import path."""
    return f"go-importers:{path}"


def methods_key(folder: str, owner: str) -> str:
    """The key for looking up the names of the methods that a folder's files declare on the type `owner`."""
    return f"go-methods:{folder}:{owner}"


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go")
