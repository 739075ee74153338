"""The names by which the walkers tell the resolvers what the facts have no field for. None is a legal identifier."""

from graphlin.core.facts.expressions import MODULE, Expression, Index, Name, Typed
from graphlin.core.facts.file import Trait

DELEGATE = Trait.INTERFACE | Trait.STATIC
"""The traits of a delegate type, whose definition has parameters as a function's does."""

# Members of a class.
CONSTRUCTOR = "<constructor>"
INDEXER = "<indexer>"
FUNCTIONAL = "<functional>"
"""An interface's abstract methods. A lambda can stand for an interface that has one."""
NAMESPACE = "<namespace>"
"""The namespace of an outermost class."""
PARTIAL = "<partial>"
"""The qualified name under which a partial class's other parts are found."""
NESTED = "type "
"""Before the name of a nested type."""
ACCESSOR = "accessor "
"""Before the name of a method that the compiler writes. Its binding is what the method returns."""

# Exports of a file, beside its types by qualified name.
ALIAS = "alias "
"""Before a name that an import brings in."""
USES = "<uses>"
"""Every mention of what may be a type."""

# Styles of import.
STATIC = "static"
ALIASED = "alias"

# Library types.
ARRAY = "Array"
BUILDER = "<builder>"


def type_key(language: str, simple_name: str) -> str:
    """In the index, it gives each such type's qualified name and path, with a tab between."""
    return f"{language} type {simple_name}"


def namespace_key(language: str, namespace: str) -> str:
    """In the index, it gives the folders that declare something in or under the namespace."""
    return f"{language} namespace {namespace}"


def extension_key(language: str, method: str) -> str:
    """In the index, it gives the qualified names of the classes with such an extension method."""
    return f"{language} extension {method}"


def qualify(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


def prefixes(dotted: str) -> list[str]:
    """Longest first."""
    names = dotted.split(".") if dotted else []
    return [".".join(names[:length]) for length in range(len(names), 0, -1)]


def without_arity(name: str) -> str:
    """C# tells ``Result`` from ``Result`1`` by the number of type parameters."""
    return name.partition("`")[0]


def library_type(name: str, *arguments: Expression | None) -> Expression:
    """A type that no declaration of the project's can hide, such as a primitive."""
    named = Name(name, MODULE)
    return Index(named, arguments) if arguments else named


def value_of_type(name: str) -> Expression:
    return Typed(library_type(name))
