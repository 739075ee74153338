"""The web frameworks that Graphlin knows, but for Django's and the file-based ones."""

from graphlin.core.system.routes.rules import Controller, Creates, Groups, Handles, Mounts, Prefixes, Registers, Starts
from graphlin.core.system.rules import Argument, Rule, RuleTable

_VERBS = "get post put patch delete head options"
_PREFIX, _URL_PREFIX = Argument(None, "prefix"), Argument(None, "url_prefix")
_METHODS, _METHOD_FIRST, _SECOND = Argument(None, "methods"), Argument(0), Argument(1)

_FASTAPI = "fastapi.* starlette.*"
_FLASK = "flask*.* quart*.* apiflask.*"
_PYTHON: list[Rule] = [
    Creates("fastapi fastapi.applications", "FastAPI", "fastapi"),
    Creates("starlette.applications", "Starlette", "starlette"),
    Creates("fastapi fastapi.routing", "APIRouter", prefix=_PREFIX),
    Registers(_FASTAPI, _VERBS),
    Registers(_FASTAPI, "api_route add_api_route route add_route", methods=_METHODS, default="GET"),
    Mounts(_FASTAPI, "include_router", _PREFIX),
    Mounts(_FASTAPI, "mount"),
    Creates("flask apiflask", "Flask APIFlask", "flask"),
    Creates("quart quart_trio", "Quart QuartTrio", "quart"),
    Creates("flask* quart apiflask", "Blueprint APIBlueprint", prefix=_URL_PREFIX),
    Creates("flask_restful flask_restx flask_smorest", "Api", is_served=True, prefix=_PREFIX),
    Creates("flask_restx", "Namespace", prefix=Argument(0, "path")),
    Groups(_FLASK, "namespace"),
    Registers(_FLASK, _VERBS),
    Registers(_FLASK, "route add_url_rule", methods=_METHODS, default="GET"),
    Registers(_FLASK, "add_resource", _SECOND),
    Mounts(_FLASK, "register_blueprint", _URL_PREFIX, replaces=True),
    Mounts(_FLASK, "add_namespace", Argument(1, "path"), replaces=True),
    Creates("ninja", "NinjaAPI", is_served=True),
    Creates("ninja", "Router"),
    Registers("ninja.*", _VERBS),
    Mounts("ninja.*", "add_router", Argument(0, "prefix")),
    Creates("rest_framework.routers rest_framework_nested.routers", "DefaultRouter SimpleRouter"),
]

_EXPRESS = "express()* express.* express-promise-router()* koa()* koa-router()* @koa/router()* hono.* @hono/* restify.*"
_FASTIFY = "fastify()* fastify.*"
_NEST = "@nestjs/common"
_SCRIPT: list[Rule] = [
    Creates("-", "express", "express"),
    Creates("express", "Express Application", is_served=True),
    Creates("express", "Router IRouter"),
    Creates("-", "express-promise-router"),
    Creates("-", "koa", "koa"),
    Creates("- @koa", "koa-router @koa/router", prefix=_PREFIX),
    Creates("hono @hono/zod-openapi", "Hono OpenAPIHono", "hono"),
    Creates("restify", "createServer", "restify"),
    Mounts("hono.* @hono/*", "route"),
    Groups(_EXPRESS, "route basePath"),
    Registers(_EXPRESS, f"{_VERBS} all del"),
    Mounts(_EXPRESS, "use"),
    Creates("- fastify", "fastify Fastify", "fastify"),
    Creates("fastify", "FastifyInstance"),
    Registers(_FASTIFY, f"{_VERBS} all"),
    Registers(_FASTIFY, "route", Argument(None, "url path"), Argument(None, "method")),
    Mounts(_FASTIFY, "register", _PREFIX, calls_back=True),
    Starts("@nestjs/core.NestFactory", "create createMicroservice", "nestjs"),
    Prefixes("@nestjs/*", "setGlobalPrefix", "nestjs"),
    Controller(_NEST, "Controller", Argument(0, "path"), "nestjs"),
    Handles(_NEST, "Get Post Put Patch Delete Head Options All", Argument(0), router="nestjs"),
]

_GIN = "*/gin-gonic/gin.* */labstack/echo.*"
_CHI = "*/go-chi/chi.*"
_FIBER = "*/gofiber/fiber.*"
_GORILLA = "*/gorilla/mux.*"
_GO: list[Rule] = [
    Creates("*/gin-gonic/gin", "Default New", "gin"),
    Creates("*/labstack/echo", "New", "echo"),
    Creates("*/gin-gonic/gin */labstack/echo */gofiber/fiber", "Engine Echo App", is_served=True),
    Creates("*/gin-gonic/gin */labstack/echo */gofiber/fiber", "RouterGroup IRouter IRoutes Group Router"),
    Groups(f"{_GIN} {_FIBER}", "Group"),
    Registers(f"{_GIN} */httprouter.*", "GET POST PUT PATCH DELETE HEAD OPTIONS Any"),
    Registers(f"{_GIN} */httprouter.*", "Handle Add HandlerFunc Handler", _SECOND, _METHOD_FIRST),
    Creates("*/go-chi/chi", "NewRouter NewMux", "chi"),
    Creates("*/gofiber/fiber", "New", "fiber"),
    Creates("*/gorilla/mux */httprouter", "NewRouter New", "net/http"),
    Creates("net/http", "NewServeMux", "net/http"),
    Creates("*/go-chi/chi */gorilla/mux */httprouter net/http", "Router Mux ServeMux", is_served=True),
    Registers(f"{_CHI} {_FIBER}", "Get Post Put Patch Delete Head Options All"),
    Registers(_CHI, "Method MethodFunc", _SECOND, _METHOD_FIRST),
    Mounts(f"{_CHI} {_FIBER}", "Route Mount", calls_back=True),
    Mounts(_CHI, "Group", None, calls_back=True),
    Groups(_GORILLA, "PathPrefix Path"),
    Registers(_GORILLA, "Handler HandlerFunc", None),
    Registers(f"{_CHI} {_GORILLA} net/http net/http.*Mux*", "Handle HandleFunc"),
    Starts("net/http", "ListenAndServe ListenAndServeTLS", "net/http"),
]

_SPRING = "- org.springframework.*"
_VALUE = Argument(0, "value path")
_JAX_RS = "javax.ws.rs jakarta.ws.rs -"
_FUNCTIONAL = "*RouterFunctions *RouterFunctions.route()* *RouterFunctions.nest()* *RouterFunctions.Builder()*"
_JAVA: list[Rule] = [
    Creates("*RouterFunctions", "route Builder", is_served=True),
    Registers(_FUNCTIONAL, "GET POST PUT PATCH DELETE HEAD OPTIONS"),
    Registers(_FUNCTIONAL, "route andRoute", methods=_METHOD_FIRST),
    Mounts(_FUNCTIONAL, "path nest andNest", calls_back=True),
    Starts("SpringApplication *.SpringApplication", "run", "spring"),
    Controller("- *", "FeignClient RegisterRestClient"),
    Controller(_SPRING, "RequestMapping", _VALUE, "spring"),
    Handles(_SPRING, "GetMapping PostMapping PutMapping PatchMapping DeleteMapping", _VALUE, router="spring"),
    Handles(_SPRING, "RequestMapping", _VALUE, Argument(None, "method"), "spring"),
    Controller(_JAX_RS, "Path", _VALUE),
    Handles(_JAX_RS, "Path", _VALUE),
    Handles("javax.ws.rs jakarta.ws.rs", "GET POST PUT PATCH DELETE HEAD OPTIONS"),
]

_ASP = "- Microsoft.AspNetCore.Mvc"
_ENDPOINTS = "WebApplication* *EndpointRouteBuilder()* RouteGroupBuilder()* *UseEndpoints()*"
_TEMPLATE = Argument(0, "template")
_DOTNET: list[Rule] = [
    Creates("WebApplication", "CreateBuilder CreateSlimBuilder Create", "asp.net"),
    Creates("-", "WebApplication IEndpointRouteBuilder RouteGroupBuilder IApplicationBuilder", is_served=True),
    Mounts("*", "UseEndpoints", None, calls_back=True),
    Groups(_ENDPOINTS, "MapGroup"),
    Registers(_ENDPOINTS, "MapGet MapPost MapPut MapPatch MapDelete"),
    Registers(_ENDPOINTS, "MapMethods", methods=_SECOND),
    Controller(_ASP, "Route RoutePrefix", _TEMPLATE),
    Handles(_ASP, "Route HttpGet HttpPost HttpPut HttpPatch HttpDelete HttpHead", _TEMPLATE, root_escapes=True),
]

_AXUM = "axum.*Router*"
_ACTIX = "actix_web.*"
_RUST: list[Rule] = [
    Creates("axum.Router axum.routing.Router", "new", "axum"),
    Creates("axum axum.routing", "Router", is_served=True),
    Registers(_AXUM, "route", methods=_SECOND),
    Mounts(_AXUM, "nest nest_service"),
    Mounts(_AXUM, "merge", None),
    Creates("actix_web.App", "new", "actix"),
    Creates("actix_web.web", "scope resource", prefix=Argument(0)),
    Creates("actix_web.web", "ServiceConfig", is_served=True),
    Registers("actix_web.web.resource()*", "route to", None, Argument(0)),
    Registers(_ACTIX, "route", methods=_SECOND),
    Mounts(_ACTIX, "service configure", None, calls_back=True),
    Handles("actix_web", _VERBS, Argument(0)),
]

_ALL = [*_PYTHON, *_SCRIPT, *_GO, *_JAVA, *_DOTNET, *_RUST]
CREATES = RuleTable(rule for rule in _ALL if isinstance(rule, Creates))
STEPS = RuleTable(rule for rule in _ALL if isinstance(rule, Groups | Mounts | Registers))
SETUP = RuleTable(rule for rule in _ALL if isinstance(rule, Prefixes | Starts))
CONTROLLERS = RuleTable(rule for rule in _ALL if isinstance(rule, Controller))
HANDLERS = RuleTable(rule for rule in _ALL if isinstance(rule, Handles))

UNTYPED = {"python": ("flask.Flask()", "fastapi.FastAPI()"), "javascript": ("express()", "fastify()")}
"""What a parameter with no declared type is taken for, should a router be passed for it."""
UNTYPED["typescript"] = UNTYPED["javascript"]

CONTEXT_PATHS = {"spring": ("server.servlet.context-path", "server.context-path", "spring.webflux.base-path")}
"""Settings that prefix all of a framework's routes."""
