"""The words that Rust's walker and resolver share.

A scope is the path of inline modules within a file, such as `tests`, and is empty for the file itself.
A block that declares items is a scope too, written `{1}`. A file's exports are keyed by scope and name.
"""

SLICE, TUPLE, FUNCTION = "<slice>", "<tuple>", "<fn>"
"""The names of built-in types that are treated as generics. A function's arguments are its result and parameters."""

UNWRAP, ERROR, EACH, PAYLOAD = "<unwrap>", "<error>", "<each>", "<payload>"
"""Special subscripts for what `?` gives, what `Err` holds, a `for` loop's item and a field that a pattern takes."""

MODULE_FILE, INLINE_MODULE, USE, PATH = "mod", "inline", "use", "path"
"""Kinds of import. A statement's style is its kind, a space, and its scope."""

FIELD = "#"
"""The prefix of a field's name, which tells it from a method of the same name."""

_NUMBERS = "f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"
PRIMITIVES = frozenset(f"bool char str {_NUMBERS}".split())


def within(scope: str, name: str) -> str:
    return f"{scope}::{name}" if scope else name


def outer(scope: str) -> str:
    return scope.rpartition("::")[0]


def is_block(scope: str) -> bool:
    return scope.endswith("}")


def module_of(scope: str) -> str:
    while is_block(scope):
        scope = outer(scope)
    return scope


def module_key(name: str) -> str:
    """An extra name under which a module is exported, to tell it from a function or type of the same name."""
    return f"mod {name}"


def associated(owner: str, name: str) -> str:
    """The key under which files export, and are searched for, the item `name` of an `impl` for type `owner`."""
    return f"rs-impl:{owner}.{name}"


def traits_key(owner: str) -> str:
    """The key for looking up which files implement a trait for a type of this name."""
    return f"rs-traits:{owner}"


def method_key(name: str) -> str:
    """The key for looking up which traits have a method of this name. An empty entry stands for a type's own."""
    return f"rs-method:{name}"


def blanket_key(trait: str) -> str:
    """The key for looking up whether a trait of this name has an `impl` for any type, as `impl<T> Ext for T` is."""
    return f"rs-blanket:{trait}"


def macro_key(name: str) -> str:
    """The key for looking up whether any file in the project defines a macro of this name."""
    return f"rs-macro:{name}"
