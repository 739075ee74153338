"""Made-up names and look-up keys by which the Java and C# walkers pass extra information to their resolvers."""

from graphlin.core.facts.expressions import MODULE, Expression, Index, Name, Typed
from graphlin.core.facts.file import Trait

DELEGATE = Trait.INTERFACE | Trait.STATIC
"""The traits of a delegate type, whose definition has parameters as a function's does."""

# Members of a class.
CONSTRUCTOR = "<constructor>"
INDEXER = "this[]"
FUNCTIONAL = "<functional>"
"""The member that lists an interface's abstract methods. A lambda can stand for an interface that has one."""
NAMESPACE = "<namespace>"
"""The member that holds the namespace of an outermost class."""
PARTIAL = "<partial>"
"""The member that holds the qualified name under which a partial class's other parts are found."""
NESTED = "type "
"""The prefix of a member that is a nested type."""
ACCESSOR = "accessor "
"""The prefix of a method that the compiler writes. Its binding is what the method returns."""

# Exports of a file, beside its types by qualified name.
ALIAS = "alias "
"""The prefix of an export that is a name brought in by an import."""
USES = "<uses>"
"""The export that lists every mention in the file of what may be a type."""

# Styles of import.
STATIC = "static"
ALIASED = "alias"

# Library types.
ARRAY = "Array"
BUILDER = "<builder>"


def type_key(language: str, simple_name: str) -> str:
    """The key for looking up the types with this simple name. Each result is a qualified name, a tab and a path."""
    return f"{language} type {simple_name}"


def namespace_key(language: str, namespace: str) -> str:
    """The key for looking up which folders declare something in or under a namespace."""
    return f"{language} namespace {namespace}"


def extension_key(language: str, method: str) -> str:
    """The key for looking up which classes declare an extension method of this name."""
    return f"{language} extension {method}"


def qualify(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


def prefixes(dotted: str) -> list[str]:
    """A dotted name and each shorter name that it starts with, longest first."""
    names = dotted.split(".") if dotted else []
    return [".".join(names[:length]) for length in range(len(names), 0, -1)]


def without_arity(name: str) -> str:
    """A type's name without the count of type parameters by which C# tells ``Result`1`` from ``Result``."""
    return name.partition("`")[0]


def library_type(name: str, *arguments: Expression | None) -> Expression:
    """An expression for a built-in type, such as a primitive, which no declaration of the project's can hide."""
    named = Name(name, MODULE)
    return Index(named, arguments) if arguments else named


def value_of_type(name: str) -> Expression:
    return Typed(library_type(name))
