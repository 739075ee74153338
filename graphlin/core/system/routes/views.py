"""Works out which HTTP methods a Django view answers: its own, and those of the generic views that it extends."""

from collections.abc import Iterator, Sequence

from graphlin.core.facts.expressions import Record, Result
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Values
from graphlin.core.system.file_context import FIRST, FileContext
from graphlin.core.system.packs.calls import ArgumentPlace, matches
from graphlin.core.system.routes.findings import ANY
from graphlin.core.system.routes.handlers import verb_methods, verbs_of
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.rules import GenericViewRule, ViewDecoratorRule
from graphlin.core.system.strings import plain

LIST_ACTIONS = {"list": "GET", "create": "POST"}
DETAIL_ACTIONS = {"retrieve": "GET", "update": "PUT", "partial_update": "PATCH", "destroy": "DELETE"}
_VERB_OF = LIST_ACTIONS | DETAIL_ACTIONS

Handler = Function | Class


def answers_of(context: FileContext, views: Values, handlers: list[Handler]) -> dict[str, list[Handler]]:
    """The handlers of the view in one URL pattern, by HTTP method."""
    made = next((view for view in views if type(view) is Foreign and view.name.endswith(".as_view()")), None)
    view = next((each for each in handlers if type(each) is Class), None)
    if view is None:
        generic = (
            [verb for rule in _generic(context, made.name.split(".")[-2]) for verb in rule.methods] if made else ()
        )
        restricted = [verb for each in handlers if type(each) is Function for verb in _restriction(context, each)]
        return dict.fromkeys(restricted or generic or [ANY], handlers)
    actions = actions_of(context, view)
    for mapping in context.argument(made.site, FIRST) if made and made.site else ():
        if type(mapping) is Literal and type(mapping.expression) is Record:
            named = {
                verb: containers.constant(containers.field(context.evaluator, mapping, verb) or ()) for verb in VERBS
            }
            return {verb.upper(): [actions.get(str(name), view)] for verb, name in named.items() if name}
    bases = [(name, rule) for name in _foreign_bases(context, view) for rule in _generic(context, name)]
    answers: dict[str, list[Handler]] = {verb: [view] for _, rule in bases for verb in rule.methods}
    # A mixin or a viewset has actions too, but only a router or `as_view` ties those to methods.
    tied = (each for name, rule in bases if name.endswith("APIView") for each in rule.actions)
    answers |= {_VERB_OF[each]: [actions[each]] for each in tied if each in actions}
    answers |= {verb: [function] for verb, function in verb_methods(context, view).items()}
    allowed = _allowed(context, view)
    return {verb: each for verb, each in answers.items() if not allowed or verb in allowed} or {ANY: [view]}


def actions_of(context: FileContext, view: Class) -> dict[str, Handler]:
    """A view's standard actions, such as `list`, each with the method that overrides it or else the class."""
    inherited = {
        each for name in _foreign_bases(context, view) for rule in _generic(context, name) for each in rule.actions
    }
    own = {name: each for name in _VERB_OF for each in _member(context, view, name) if type(each) is Function}
    allowed = _allowed(context, view)
    return {
        name: own.get(name, view)
        for name, verb in _VERB_OF.items()
        if (name in own or name in inherited) and (not allowed or verb in allowed)
    }


def lookup_of(context: FileContext, viewset: Class) -> str:
    """The name of the path's parameter that picks one object of a viewset."""
    names = (containers.constant(_member(context, viewset, each)) for each in ("lookup_url_kwarg", "lookup_field"))
    return next((name for name in names if isinstance(name, str)), "pk")


def extra_actions(context: FileContext, viewset: Class) -> Iterator[tuple[Function, bool, str, list[str]]]:
    """Each `@action` of a viewset: its function, whether it acts on one object, its path and its HTTP methods."""
    for cls in (each for each in context.evaluator.members.lineage(viewset) if type(each) is Class):
        for index, method in enumerate(context.evaluator.project.whole(cls.file).definitions):
            function = Function(cls.file, index)
            for name, site in _decorators(function) if method.parent == cls.index else ():
                if name in ("action", "detail_route", "list_route") and site is not None:
                    detail = containers.constant(context.argument(site, ArgumentPlace(None, ("detail",))))
                    paths = map(plain, context.strings(site, ArgumentPlace(None, ("url_path",))))
                    verbs = verbs_of(context, context.argument(site, ArgumentPlace(0, ("methods",)))) or ["GET"]
                    yield (
                        function,
                        name == "detail_route" or detail == 1,
                        next(paths, method.name.rpartition(".")[2]),
                        verbs,
                    )


def _member(context: FileContext, view: Class, name: str) -> Values:
    members = context.evaluator.members
    return members.declared(members.lineage(view), name, Instance(view)) or ()


def _allowed(context: FileContext, view: Class) -> list[str]:
    return verbs_of(context, _member(context, view, "http_method_names"))


def _foreign_bases(context: FileContext, view: Class) -> list[str]:
    return [each.name.rpartition(".")[2] for each in context.evaluator.members.lineage(view) if type(each) is Foreign]


def _generic(context: FileContext, name: str) -> list[GenericViewRule]:
    return [rule for rule in context.rules.all(GenericViewRule) if matches(name, rule.classes)]


def _decorators(function: Function) -> Iterator[tuple[str, Site | None]]:
    """The name of each decorator on a function, with its call if it is written with arguments."""
    calls = function.file.calls
    for decorator in (calls[index] for index in function.definition.decorators):
        if type(decorator.callee) is Result:
            yield calls[decorator.callee.call].name, Site(function.file, calls[decorator.callee.call])
        else:
            yield decorator.name, None


def _restriction(context: FileContext, view: Function) -> Sequence[str]:
    """The HTTP methods to which a view's decorators restrict it, if they do."""
    for name, site in _decorators(view):
        for rule in (each for each in context.rules.all(ViewDecoratorRule) if name in each.names):
            if verbs := (verbs_of(context, context.argument(site, rule.argument)) if site else ()) or rule.methods:
                return verbs
    return ()
