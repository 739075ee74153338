"""Finds the routes of code that implements the operations of the project's OpenAPI file."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Attribute, Name
from graphlin.core.link.values import Class, Foreign
from graphlin.core.system.definitions import (
    methods_of,
    short_name,
)
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.routes.annotated import AnnotatedController
from graphlin.core.system.routes.findings import FoundRoute, Router
from graphlin.core.system.routes.openapi import specified_key
from graphlin.core.system.routes.rules import (
    OpenApiControllerRule,
    OpenApiMethodRule,
)


def find_specified(context: FileContext) -> Iterator[FoundRoute]:
    """The routes of a controller's methods that implement the operations of the project's OpenAPI file."""
    file, evaluator = context.file, context.evaluator
    for index, (mark, *_) in context.annotated(OpenApiControllerRule).items():
        cls, rule = Class(file, index), mark.rule
        if any(type(base) is Foreign and matches(base.name, rule.interfaces) for base in evaluator.members.bases(cls)):
            prefixes = AnnotatedController(context, cls).prefixes()
            for method in methods_of(context, cls):
                origin = context.origin_of(method.index)
                for verb, path in _operation(context, short_name(method)):
                    for whole in ((*prefix, path) for prefix in prefixes):
                        yield FoundRoute(origin, Router(""), verb, whole, (origin.owner,), framework=rule.framework)


def find_operations(context: FileContext) -> Iterator[FoundRoute]:
    """The routes of functions such as `ListPets(params ListPetsParams)`, for an operation of the OpenAPI file."""
    file, forms = context.file, [each for rule in context.rules.all(OpenApiMethodRule) for each in rule.parameter_types]
    for index, definition in enumerate(file.definitions if forms else ()):
        name = definition.name.rpartition(".")[2]
        types = (each.declared.name for each in definition.parameters if isinstance(each.declared, Name | Attribute))
        if any(each.startswith(name) and f"{{}}{each.removeprefix(name)}" in forms for each in types):
            origin = context.origin_of(index)
            for verb, path in _operation(context, name):
                yield FoundRoute(origin, Router(""), verb, (path,), (origin.owner,))


def _operation(context: FileContext, name: str) -> list[tuple[str, str]]:
    """The HTTP method and the path of the operation with this name. There is none if several have it."""
    found = {*context.evaluator.project.lookup(specified_key(name))}
    return [(verb, path) for verb, _, path in (each.partition(" ") for each in found)] if len(found) == 1 else []
