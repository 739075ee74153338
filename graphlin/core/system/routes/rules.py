"""The `[[routes.*]]` rules of a pack, which describe web frameworks. `docs/packs/routes.md` explains each key."""

from enum import StrEnum

from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace, CallRule, Rule
from graphlin.core.system.routes.paths import VERBS, ParameterStyle

_PATH, _ANNOTATED_PATH = ArgumentPlace(0, ("path", "rule", "pattern")), ArgumentPlace(0, ("value", "path"))


class MiddlewareOrder(StrEnum):
    """Which of the routes that one function adds to a router get the middleware that it adds too."""

    ALL = "all"
    LATER = "later"
    EARLIER = "earlier"


class RouterRule(CallRule):
    """A call that makes a router or an application, or the declared type of one."""

    application: str = ""
    served: bool = False
    prefix: ArgumentPlace = NO_ARGUMENT
    namespace: ArgumentPlace = NO_ARGUMENT
    children: ArgumentPlace = NO_ARGUMENT
    variables: tuple[str, ...] = ()
    untyped: bool = False
    needs_import: bool = True
    lists_handlers: bool = False


class RouterMethodRule(CallRule):
    """A method of a router: it opens a group, sets its prefix, mounts another router or adds a route."""


class GroupRule(RouterMethodRule):
    """A rule for a router's methods such as `Group("/v1")`, which return a router whose routes get that prefix."""

    prefix: ArgumentPlace = _PATH
    takes_middleware: bool = False
    optional_prefix: bool = False


class MiddlewareRule(RouterMethodRule):
    """A rule for a router's methods such as `Use(auth)`, which put middleware in front of its routes."""

    prefix: ArgumentPlace = NO_ARGUMENT
    applies_to: MiddlewareOrder = MiddlewareOrder.ALL
    on_route: bool = False
    is_guard: bool = False
    events: tuple[str, ...] = ()
    framework: str = ""


class SetPrefixRule(RouterMethodRule):
    """A rule for a router's methods such as `prefix("/v1")`, which change the prefix that it was made with."""

    prefix: ArgumentPlace = _PATH


class MountRule(RouterMethodRule):
    """A rule for a router's methods such as `include_router(users)`, which attach another router's routes to it."""

    prefix: ArgumentPlace = _PATH
    replaces_prefix: bool = False
    calls_back: bool = False
    mounts_itself: bool = False
    dotted_names: bool = False
    unprefixed: tuple[str, ...] = ()
    takes_middleware: bool = False
    applies_to: MiddlewareOrder = MiddlewareOrder.LATER
    encloses: bool = False
    route_name: ArgumentPlace = NO_ARGUMENT


class RouteRule(RouterMethodRule):
    """A rule for a router's methods such as `get("/a", show)`, which add a route."""

    path: ArgumentPlace = _PATH
    methods: ArgumentPlace = NO_ARGUMENT
    default_method: str = "ANY"
    name: ArgumentPlace = NO_ARGUMENT
    router: ArgumentPlace = NO_ARGUMENT
    needs_router: bool = True
    handler: ArgumentPlace | None = None
    takes_middleware: bool = False
    error_handler_parameters: int = 0
    parameters: ParameterStyle = ParameterStyle.ANY
    several_paths: bool = False
    optional_path: bool = False
    framework: str = ""
    may_be_named: bool = False
    may_have_host: bool = False
    repeats_path: bool = False
    slash_is_prefix: bool = False
    regex: bool = False
    needs_path: bool = False
    needs_handler: bool = False
    added_to: ArgumentPlace = NO_ARGUMENT
    described_by: ArgumentPlace = NO_ARGUMENT
    entries: ArgumentPlace = NO_ARGUMENT
    actions: ArgumentPlace = NO_ARGUMENT
    own_handlers: tuple[str, ...] = ()
    tests_paths: bool = False


class LookalikeRule(Rule):
    """The names by which a route is told on a router that no pack describes, such as the project's own."""

    routes: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    request_names: tuple[str, ...] = ()
    ignored_receivers: tuple[str, ...] = ()
    path_keys: tuple[str, ...] = ()
    table_files: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    path_attributes: tuple[str, ...] = ()


class MethodFilterRule(CallRule):
    """A call whose arguments are HTTP methods. It is chained to the call that adds a route, or to another method."""


class StripPrefixRule(CallRule):
    """A call that takes a prefix and a router, and gives a handler that serves the router below the prefix."""


class HandlerClassRule(Rule):
    """A rule that says how a class handles a route: by a method (`ServeHTTP`) or through a factory (`as_view`)."""

    method: str = ""
    factory: str = ""
    methods_attribute: str = ""
    options: tuple[str, ...] = ()
    holder: str = ""
    chains: tuple[str, ...] = ()
    verb_methods: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()


class ApplicationRule(CallRule):
    """A rule for calls such as `SpringApplication.run`, which start a web server without being given a router."""

    framework: str
    prefix_settings: tuple[str, ...] = ()


class GlobalPrefixRule(CallRule):
    """A call or annotation that sets a prefix for all of a framework's annotated routes."""

    framework: str
    prefix: ArgumentPlace = _PATH
    field: str = ""
    excluded: ArgumentPlace = NO_ARGUMENT
    prefix_settings: tuple[str, ...] = ()
    default_settings: tuple[str, ...] = ()
    overriding_settings: tuple[str, ...] = ()


class ControllerModuleRule(CallRule):
    """An annotation on a class that lists controllers, as NestJS's `@Module` does."""

    controllers: ArgumentPlace
    providers: ArgumentPlace = NO_ARGUMENT
    framework: str = ""
    guard_tokens: tuple[str, ...] = ()


class ModulePathsRule(CallRule):
    """A call that gives paths to the classes that list controllers, as NestJS's `RouterModule.register` does."""


class ControllerRule(CallRule):
    """An annotation on a class that gives its routes their prefix, or says that it has no routes."""

    prefix: ArgumentPlace = _ANNOTATED_PATH
    methods: ArgumentPlace = NO_ARGUMENT
    version: ArgumentPlace = NO_ARGUMENT
    served: bool = True


class ControllerBaseRule(CallRule):
    """A library's class whose subclasses are controllers, or handle one path with a method for each HTTP method."""

    prefix_attributes: tuple[str, ...] = ()
    named_prefix: str = ""
    folder: str = ""
    handlers: str = ""
    public_actions: bool = False


class RouteAnnotationRule(CallRule):
    """An annotation that makes a method or a function a route."""

    path: ArgumentPlace = _ANNOTATED_PATH
    methods: ArgumentPlace | None = None
    framework: str = ""
    needs_method: bool = False
    absolute_paths: bool = False
    default_path: str = ""
    default_method: str = ""
    every_argument: bool = False
    parameters: ParameterStyle = ParameterStyle.ANY
    trims_slash: bool = False
    needs_controller: bool = False
    shared_with_clients: bool = False
    skips_private: bool = False
    lost_on_override: bool = False
    needs_mount: bool = False
    route_name: ArgumentPlace = NO_ARGUMENT
    served: bool = True


class ConventionRule(CallRule):
    """A call that gives a pattern such as `{controller}/{action}` to the actions that have no path of their own."""

    pattern: ArgumentPlace = NO_ARGUMENT
    default_pattern: str = ""
    defaults: ArgumentPlace = NO_ARGUMENT
    area: ArgumentPlace = NO_ARGUMENT


class PathTokenRule(CallRule):
    """An annotation that says what a token such as `[area]` stands for in the paths of a class or a method."""

    token: str
    value: ArgumentPlace = FIRST


class VersionRule(CallRule):
    """A rule for the annotations or calls that put an API version such as `/v1` before one route's path, or all."""

    version: ArgumentPlace = FIRST
    default_for: str = ""
    prefix: ArgumentPlace = NO_ARGUMENT
    kind: ArgumentPlace = NO_ARGUMENT
    kinds_in_path: tuple[str, ...] = ()


class OpenApiControllerRule(CallRule):
    """An annotation on a class whose routes are in an OpenAPI file, if it implements a generated interface."""

    interfaces: tuple[str, ...]
    framework: str = ""


class OpenApiMethodRule(Rule):
    """A rule for code that implements a generated interface, where a parameter's type is named after the operation."""

    parameter_types: tuple[str, ...]


class FileLayout(Rule):
    """The base of the rules for frameworks such as Next.js, which name the folders where a file's path is its URL."""

    folders: tuple[str, ...]
    framework: str = ""
    dependencies: tuple[str, ...] = ()
    files: tuple[str, ...] = ("*",)
    ignored: tuple[str, ...] = ()
    index: str = "index"
    dotted: bool = False
    parameter_mark: str = ""
    unnamed_folders: tuple[str, ...] = ("(*)", "@*")
    config_files: tuple[str, ...] = ()
    config_prefix: str = ""
    config_suffixes: str = ""


class FileRoutesRule(FileLayout):
    """A rule for files that serve HTTP routes at their paths."""

    exports: tuple[str, ...] = tuple(verb.upper() for verb in VERBS)
    exports_plugins: bool = False
    prefix_export: str = ""
    prefix: str = ""
    method: str = ""
    unless_exported: str = ""
    method_suffixes: bool = False
    needs_handler: bool = False
    needs_method: bool = False
    served_by: tuple[str, ...] = ()


class FileMiddlewareRule(FileLayout):
    """A rule for files such as `middleware.ts`, which run before all the routes that a package's files serve."""

    exports: tuple[str, ...] = ("default",)


class NamedHandlersRule(FileLayout):
    """A rule for files that list routes and name their handlers by strings, as in `"GET /a": "users/show"`."""

    controllers: str = ""
    prefix: str = ""
    handler_field: str = ""


class MiddlewareTargetRule(CallRule):
    """A call that says which controllers or paths some middleware is for, as NestJS's `apply(…).forRoutes(…)` does."""

    framework: str
    applied_by: str
    excluded_by: str = ""


class UrlPatternRule(CallRule):
    """A call that makes one entry of Django's `urlpatterns` from a path and a view."""

    regex: bool = False


class UrlIncludeRule(CallRule):
    """A call that stands for the URL patterns that it is given, as Django's `include` does."""

    every_argument: bool = False
    prefix: str = ""
    prefix_switch: ArgumentPlace = NO_ARGUMENT


class ViewsetRule(CallRule):
    """A rule for Django REST framework's `router.register(prefix, viewset)`, which adds a viewset's routes."""

    nests: bool = False


class GenericViewRule(Rule):
    """A library's Django views, with the HTTP methods or the viewset actions that they give their subclasses."""

    classes: tuple[str, ...]
    methods: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()


class ViewDecoratorRule(Rule):
    """Decorators that restrict a Django view to some HTTP methods."""

    names: tuple[str, ...]
    methods: tuple[str, ...] = ()
    argument: ArgumentPlace = NO_ARGUMENT
