"""Knows which type arguments of a Java or .NET function type, such as `Func<A, B>`, are inputs and which output."""

from graphlin.core.facts.expressions import Expression, Index, Name

_CONSUMERS = frozenset({"Action", "Consumer", "BiConsumer", "Predicate", "BiPredicate", "ToIntFunction", "Runnable"})
_PRODUCERS = frozenset({"Func", "Function", "BiFunction", "Supplier", "Callable", "Converter"})
_OPERATORS = {"UnaryOperator": 1, "BinaryOperator": 2, "Comparator": 2, "Comparison": 2}
"""The number of inputs of each function type whose inputs all have its one type argument."""


def arity(name: str, argument_count: int) -> int | None:
    """How many parameters a function type takes, or None for a type that is not known to be a function."""
    if name in _CONSUMERS or name in _PRODUCERS:
        return max(0, argument_count - (name in _PRODUCERS))
    return _OPERATORS.get(name)


def produces(name: str) -> bool:
    """Whether a function type's last type argument is what it returns."""
    return name in _PRODUCERS


def applied(declared: Expression | None) -> tuple[str, tuple[Expression | None, ...]]:
    """Split a generic type as written into its name and arguments. `Expression<F>` counts as `F`."""
    if type(declared) is not Index or type(declared.base) is not Name:
        return "", ()
    name = declared.base.name.partition("`")[0]
    return applied(declared.keys[0]) if name == "Expression" and declared.keys else (name, declared.keys)


def lambda_input(declared: Expression | None, position: int) -> Expression | None:
    name, arguments = applied(declared)
    if not arguments or position >= (arity(name, len(arguments)) or 0):
        return None
    return arguments[0 if name in _OPERATORS else position]


def lambda_output(declared: Expression | None) -> Expression | None:
    name, arguments = applied(declared)
    return arguments[-1] if arguments and produces(name) else None
