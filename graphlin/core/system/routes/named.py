"""Finds the routes of frameworks such as Sails and Strapi, whose tables name each handler by a string."""

import re
from collections.abc import Iterator
from posixpath import dirname, normpath

from graphlin.core.facts.expressions import MODULE, Record
from graphlin.core.link import containers
from graphlin.core.link.values import Function, Literal, Module, Values, merge
from graphlin.core.system.call_values import flattened, making_calls
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.file_paths import places
from graphlin.core.system.routes.answers import by_method, routes_of
from graphlin.core.system.routes.arguments import verb_of
from graphlin.core.system.routes.findings import ANY, ROOT, FoundRoute
from graphlin.core.system.routes.handlers import Answer
from graphlin.core.system.routes.paths import ParameterStyle
from graphlin.core.system.routes.rules import NamedHandlersRule
from graphlin.core.system.strings import plain

_METHOD_AND_PATH = re.compile(r"(?:(\w+)\s+)?(/\S*)")


def find_named(context: FileContext) -> Iterator[FoundRoute]:
    for rule, _ in places(context, NamedHandlersRule):
        members, module = context.evaluator.members, Module(context.file)
        tables = members.of(module, "routes") or fields_of(context, members.of(module, "default"), "routes")
        for row, method, path, name, guards in _rows(context, tables):
            if answers := [Answer(each, guards=guards) for each in _handlers(context, rule, name)]:
                line = row.line if type(row) is Record else 0
                origin = context.origin_at(MODULE, line or 1)
                route = FoundRoute(origin, ROOT, ANY, (rule.prefix, path), (), ParameterStyle.COLON)
                yield from routes_of(context, route, by_method(context, answers, [verb_of(method) or ANY]))


def _rows(context: FileContext, tables: Values) -> Iterator[tuple[object, str, str, str, tuple[str, ...]]]:
    """Each route's record, method, path, handler and policies, from a list of records or a record keyed by routes."""

    def texts(values: Values, *names: str) -> list[str]:
        for name in names:
            values = fields_of(context, values, name)
        return [*map(plain, context.texts.of(values))]

    for row in (each for each in flattened(context, tables) if type(each) is Literal):
        written, policies = row.expression, tuple(texts((row,), "config", "policies"))
        for method, path, name in zip(*(texts((row,), each) for each in ("method", "path", "handler")), strict=False):
            yield written, method, path, name, policies
        for key in written.keys if type(written) is Record else ():
            if found := _METHOD_AND_PATH.fullmatch(key or ""):
                target = fields_of(context, (row,), found[0])
                for name in texts(target) or [".".join((*texts(target, "controller"), *texts(target, "action")))]:
                    yield written, found[1] or ANY, found[2], name, ()


def _handlers(context: FileContext, rule: NamedHandlersRule, name: str) -> list[Function]:
    """The function that `users/show` names, in a file of its own, or that `users.show` names in a controller's file."""
    evaluator, folder = context.evaluator, normpath(f"{dirname(context.file.path)}/{rule.controllers}")
    *holders, member = name.split(".")
    stem, member = (holders[-1], member) if holders else (member, rule.handler_field)
    paths = (f"{folder}/{stem}{end}{suffix}" for end in ("", "Controller") for suffix in (".js", ".ts"))
    for file in filter(None, map(evaluator.project.file, paths)):
        with containers.unnamed_reads(evaluator, member):
            exported = evaluator.members.of(Module(file), "default")
            # A library may make the controller from a function of the project's, which is its last argument.
            makers = making_calls(exported)
            given = (
                evaluator.calls.argument(each, len(each.call.arguments) - 1) for each in makers if each.call.arguments
            )
            holding = (Module(file), *evaluator.calls.produced((*exported, *merge(given))), *exported)
            found = evaluator.members.of_all(holding, member) or exported
        return [each for each in found if type(each) is Function and each.file is file][:1]
    return []
