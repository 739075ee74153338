"""Reads what calls are given and what they make, in the ways that several recognisers share."""

from collections.abc import Iterable, Iterator

from graphlin.core.facts.expressions import Expression, Items, Name
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values
from graphlin.core.system.file_context import FileContext


def labelled_arguments(context: FileContext, site: Site) -> list[tuple[str, Values]]:
    """The values of each of a call's arguments, with its keyword. That is empty for a positional one."""
    argument, call = context.evaluator.calls.argument, site.call
    positional = [("", argument(site, position)) for position in range(len(call.arguments))]
    return positional + [(keyword, argument(site, None, keyword)) for keyword in call.keywords or ()]


def argument_values(context: FileContext, site: Site) -> list[Values]:
    """The values of each of a call's arguments, the positional ones first."""
    return [values for _, values in labelled_arguments(context, site)]


def flattened(context: FileContext, values: Values) -> Values:
    """The values, with each list that is written in the source replaced by its items."""
    return tuple(
        item
        for each in values
        for item in (context.texts.items(each) if type(each) is Literal and type(each.expression) is Items else (each,))
    )


def making_calls(values: Iterable[Value]) -> list[Site]:
    """The library calls whose results are among these values. For `trail(value)`, that is a chain, last call first."""
    return [each.site for each in values if type(each) is Foreign and each.site]


def call_key(context: FileContext, site: Site) -> str:
    """Identify what a call makes, such as a command, by a key that is the same from every file."""
    file = context.evaluator.project.whole(site.file)
    return f"{file.path}@{file.calls.index(site.call)}"


def first_assigned(file: FileFacts, written: Expression | None) -> Expression | None:
    """What a variable was first assigned. Any other expression is given back as it is."""
    return file.bindings[written.bindings[0]].value if type(written) is Name and written.bindings else written


def written_values(file: FileFacts) -> Iterator[tuple[Expression | None, int, int]]:
    """All that a file assigns, passes by position or returns, each with the definition that it is in and a line."""
    yield from ((each.value, each.owner, each.line) for each in file.bindings)
    yield from ((each, call.owner, call.start_line) for call in file.calls for each in call.arguments)
    yield from ((each, at, owner.start_line) for at, owner in enumerate(file.definitions) for each in owner.returns)
