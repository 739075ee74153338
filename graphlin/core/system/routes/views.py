"""The methods that a Django view answers: its own, and those of the generic views that it extends."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Record, Result
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Values
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.routes.findings import ANY
from graphlin.core.system.routes.handlers import verb_methods, verbs_of
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import plain

_GENERIC_WORDS = {
    "List": ("list",),
    "Create": ("create",),
    "Retrieve": ("retrieve",),
    "Update": ("update", "partial_update"),
    "Destroy": ("destroy",),
}
"""REST framework names its generic views and mixins after their actions."""
_VERB_OF = {
    "list": "GET",
    "create": "POST",
    "retrieve": "GET",
    "update": "PUT",
    "partial_update": "PATCH",
    "destroy": "DELETE",
}
_VIEWSETS = {"ModelViewSet": tuple(_VERB_OF), "ReadOnlyModelViewSet": ("list", "retrieve")}
_DJANGO_VIEWS = {
    **dict.fromkeys(("TemplateView", "ListView", "DetailView", "RedirectView"), ("GET",)),
    **dict.fromkeys(("FormView", "CreateView", "UpdateView", "DeleteView", "LoginView"), ("GET", "POST")),
    **dict.fromkeys(("PasswordChangeView", "PasswordResetView", "PasswordResetConfirmView"), ("GET", "POST")),
    **dict.fromkeys(("PasswordChangeDoneView", "PasswordResetDoneView", "PasswordResetCompleteView"), ("GET",)),
    **dict.fromkeys(("SpectacularAPIView", "SpectacularSwaggerView", "SpectacularRedocView"), ("GET",)),
    **dict.fromkeys(("TokenVerifyView", "TokenBlacklistView"), ("POST",)),
    **dict.fromkeys(("LogoutView", "ObtainAuthToken", "TokenObtainPairView", "TokenRefreshView"), ("POST",)),
}
_RESTRICTIONS = {"require_GET": ["GET"], "require_POST": ["POST"], "require_safe": ["GET"], "api_view": ["GET"]}
_LISTS_METHODS = ("api_view", "require_http_methods")

Handler = Function | Class


def answers_of(context: FileContext, views: Values, handlers: list[Handler]) -> dict[str, list[Handler]]:
    made = next((view for view in views if type(view) is Foreign and view.name.endswith(".as_view()")), None)
    view = next((each for each in handlers if type(each) is Class), None)
    if view is None:
        generic = _DJANGO_VIEWS.get(made.name.split(".")[-2], ()) if made else ()
        restricted = [verb for each in handlers if type(each) is Function for verb in _restriction(context, each)]
        return dict.fromkeys(restricted or generic or [ANY], handlers)
    actions = actions_of(context, view)
    for mapping in context.argument(made.site, Argument(0)) if made and made.site else ():
        if type(mapping) is Literal and type(mapping.expression) is Record:
            named = {
                verb: containers.constant(containers.field(context.evaluator, mapping, verb) or ()) for verb in VERBS
            }
            return {verb.upper(): [actions.get(str(name), view)] for verb, name in named.items() if name}
    answers: dict[str, list[Handler]] = {
        verb: [view] for name in _foreign_bases(context, view) for verb in _DJANGO_VIEWS.get(name, ())
    }
    for name in _foreign_bases(context, view):
        answers |= {
            _VERB_OF[each]: [actions[each]]
            for each in _generic_actions(name)
            if name.endswith("APIView") and each in actions
        }
    answers |= {verb: [function] for verb, function in verb_methods(context, view).items()}
    allowed = _allowed(context, view)
    return {verb: each for verb, each in answers.items() if not allowed or verb in allowed} or {ANY: [view]}


def actions_of(context: FileContext, view: Class) -> dict[str, Handler]:
    """Each with the method that overrides it, or else the class."""
    inherited = {action for name in _foreign_bases(context, view) for action in _generic_actions(name)}
    own = {name: each for name in _VERB_OF for each in _member(context, view, name) if type(each) is Function}
    allowed = _allowed(context, view)
    return {
        name: own.get(name, view)
        for name, verb in _VERB_OF.items()
        if (name in own or name in inherited) and (not allowed or verb in allowed)
    }


def lookup_of(context: FileContext, viewset: Class) -> str:
    names = (containers.constant(_member(context, viewset, each)) for each in ("lookup_url_kwarg", "lookup_field"))
    return next((name for name in names if isinstance(name, str)), "pk")


def extra_actions(context: FileContext, viewset: Class) -> Iterator[tuple[Function, bool, str, list[str]]]:
    """The function, whether it acts on one object, its path and its methods."""
    for cls in context.evaluator.members.lineage(viewset):
        if type(cls) is not Class:
            continue
        context.evaluator.project.whole(cls.file)
        for index, method in enumerate(cls.file.definitions):
            function = Function(cls.file, index)
            for name, site in _decorators(function) if method.parent == cls.index else ():
                if name in ("action", "detail_route", "list_route") and site is not None:
                    is_detail = (
                        name == "detail_route"
                        or containers.constant(context.argument(site, Argument(None, "detail"))) == 1
                    )
                    paths = [
                        *map(plain, context.phrases(site, Argument(None, "url_path"))),
                        method.name.rpartition(".")[2],
                    ]
                    yield (
                        function,
                        is_detail,
                        paths[0],
                        verbs_of(context, context.argument(site, Argument(0, "methods"))) or ["GET"],
                    )


def _member(context: FileContext, view: Class, name: str) -> Values:
    members = context.evaluator.members
    return members.declared(members.lineage(view), name, Instance(view)) or ()


def _allowed(context: FileContext, view: Class) -> list[str]:
    return verbs_of(context, _member(context, view, "http_method_names"))


def _foreign_bases(context: FileContext, view: Class) -> list[str]:
    return [each.name.rpartition(".")[2] for each in context.evaluator.members.lineage(view) if type(each) is Foreign]


def _generic_actions(name: str) -> tuple[str, ...]:
    if name.endswith(("APIView", "ModelMixin")):
        return tuple(action for word, actions in _GENERIC_WORDS.items() if word in name for action in actions)
    return _VIEWSETS.get(name, ())


def _decorators(function: Function) -> Iterator[tuple[str, Site | None]]:
    """Each by its name, with its call if it is written with arguments."""
    calls = function.file.calls
    for decorator in (calls[index] for index in function.definition.decorators):
        if type(decorator.callee) is Result:
            yield calls[decorator.callee.call].name, Site(function.file, calls[decorator.callee.call])
        else:
            yield decorator.name, None


def _restriction(context: FileContext, view: Function) -> list[str]:
    for name, site in _decorators(view):
        listed = (
            verbs_of(context, context.argument(site, Argument(0, "http_method_names")))
            if site and name in _LISTS_METHODS
            else []
        )
        if listed or name in _RESTRICTIONS:
            return listed or _RESTRICTIONS[name]
    return []
