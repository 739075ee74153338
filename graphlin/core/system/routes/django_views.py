"""Reads which HTTP methods and REST framework actions a Django view answers, and with which functions."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Name, Record
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Values
from graphlin.core.system.definitions import class_member, library_bases, methods_of, own_lineage, short_name
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.guards import guards_in_options
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, keyword, matches
from graphlin.core.system.routes.answers import ByMethod, by_method, decorators_of
from graphlin.core.system.routes.arguments import first_text, verb_of, verbs_of
from graphlin.core.system.routes.findings import ANY
from graphlin.core.system.routes.handlers import Answer, Handler, verb_methods
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.rules import GenericViewRule

LIST_ACTIONS = {"list": "GET", "create": "POST"}
DETAIL_ACTIONS = {"retrieve": "GET", "update": "PUT", "partial_update": "PATCH", "destroy": "DELETE"}
_VERB_OF = LIST_ACTIONS | DETAIL_ACTIONS


def answers_of(context: FileContext, views: Values, found: list[Answer]) -> ByMethod:
    """Map each HTTP method that a Django URL pattern's view accepts to the functions or classes that handle it."""
    made = next((view for view in views if type(view) is Foreign and view.name.endswith(".as_view()")), None)
    answer = next((each for each in found if type(each.handler) is Class), None)
    if answer is None or type(view := answer.handler) is not Class:
        rules = _generic_views(context, made.name.split(".")[-2]) if made else ()
        return by_method(context, found, [verb for rule in rules for verb in rule.methods])
    guards = (*answer.guards, *(guards_in_options(context, made.site) if made and made.site else ()))
    return {verb: [Answer(each, verb, guards, view)] for verb, each in _view_methods(context, view, made).items()}


def _view_methods(context: FileContext, view: Class, made: Foreign | None) -> dict[str, Handler]:
    actions = actions_of(context, view)
    for mapping in context.argument(made.site, FIRST) if made and made.site else ():
        if type(mapping) is Literal and type(mapping.expression) is Record:
            named = {verb: containers.constant(fields_of(context, (mapping,), verb)) for verb in VERBS}
            actions = {**_methods_by_name(context, view), **actions}
            return {verb.upper(): actions.get(str(name), view) for verb, name in named.items() if name}
    bases = [(name, rule) for name in _base_names(context, view) for rule in _generic_views(context, name)]
    answers: dict[str, Handler] = {verb: view for _, rule in bases for verb in rule.methods}
    # A mixin or a viewset has actions too, but only a router or `as_view` ties those to methods.
    tied = (each for name, rule in bases if name.endswith("APIView") for each in rule.actions)
    answers |= {_VERB_OF[each]: actions[each] for each in tied if each in actions}
    answers |= verb_methods(context, view)
    allowed = _allowed_verbs(context, view)
    return {verb: each for verb, each in answers.items() if not allowed or verb in allowed} or {ANY: view}


def _methods_by_name(context: FileContext, view: Class) -> dict[str, Function]:
    lineage = own_lineage(context, view)
    methods = (replace(each, receiver=Instance(view)) for cls in lineage[::-1] for each in methods_of(context, cls))
    return {short_name(each): each for each in methods}


def actions_of(context: FileContext, view: Class) -> dict[str, Handler]:
    """Map each REST framework action of a view, such as `list`, to its method, or to the class if inherited."""
    rules = (rule for name in _base_names(context, view) for rule in _generic_views(context, name))
    inherited = {each for rule in rules for each in rule.actions}
    own = {name: each for name in _VERB_OF for each in class_member(context, view, name) if type(each) is Function}
    allowed = _allowed_verbs(context, view)
    answered = (name for name, verb in _VERB_OF.items() if not allowed or verb in allowed)
    return {name: own.get(name, view) for name in answered if name in own or name in inherited}


def lookup_of(context: FileContext, viewset: Class) -> str:
    """The name of the URL parameter by which a REST framework viewset picks one object, such as `pk`."""
    names = (containers.constant(class_member(context, viewset, each)) for each in ("lookup_url_kwarg", "lookup_field"))
    return next((name for name in names if isinstance(name, str)), "pk")


def extra_actions(context: FileContext, viewset: Class) -> Iterator[tuple[Function, bool, str, str, list[str]]]:
    """Each `@action` of a viewset: its function, whether it acts on one object, its path, name and methods."""
    methods = _methods_by_name(context, viewset)
    mapped = [(action, function, verb) for function in methods.values() for action, verb in _mappings(function)]
    for action, function in methods.items():
        for name, site in decorators_of(function):
            if name in ("action", "detail_route", "list_route") and site is not None:
                is_detail = (
                    name == "detail_route" or containers.constant(context.argument(site, keyword("detail"))) == 1
                )
                path = first_text(context, site, keyword("url_path")) or action
                ending = first_text(context, site, keyword("url_name")) or action.replace("_", "-")
                verbs = verbs_of(context, context.argument(site, ArgumentPlace(0, ("methods",)))) or ["GET"]
                yield function, is_detail, path, ending, verbs
                yield from ((other, is_detail, path, ending, [verb]) for each, other, verb in mapped if each == action)


def _mappings(function: Function) -> Iterator[tuple[str, str]]:
    """The action and the HTTP method that each of a function's decorators such as `@password.mapping.delete` names."""
    for callee in (function.file.calls[index].callee for index in function.definition.decorators):
        if not (type(callee) is Attribute and type(holder := callee.base) is Attribute and holder.name == "mapping"):
            continue
        if isinstance(holder.base, Name | Attribute) and (verb := verb_of(callee.name)):
            yield holder.base.name, verb


def _allowed_verbs(context: FileContext, view: Class) -> list[str]:
    return verbs_of(context, class_member(context, view, "http_method_names"))


def _base_names(context: FileContext, view: Class) -> list[str]:
    return [each.rpartition(".")[2] for each in library_bases(context, view)]


def _generic_views(context: FileContext, name: str) -> list[GenericViewRule]:
    return [rule for rule in context.rules.all(GenericViewRule) if matches(name, rule.classes)]
