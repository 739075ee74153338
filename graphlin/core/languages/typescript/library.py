"""Models JavaScript's built-ins, so values can be followed through `map` or `bind`."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Element, Index, Items, Record, Spread
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.typescript.names import ITERATE, RETURNED, TYPE_OF
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.paths import PathReader
from graphlin.core.link.resolver import PathStep, Resolver
from graphlin.core.link.values import Foreign, Function, Instance, Literal, Module, Site, Value, Values, doubted, merge

GLOBALS = frozenset(
    """
    AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt Blob Boolean Buffer Bun CustomEvent
    DOMParser DataView Date Deno Error Event EventSource EventTarget File FileReader Float32Array Float64Array
    FormData Function Headers Image Int32Array IntersectionObserver Intl JSON Map Math MutationObserver Number Object
    Promise Proxy RangeError ReadableStream Reflect RegExp Request ResizeObserver Response Set String Symbol
    SyntaxError TextDecoder TextEncoder TransformStream TypeError URL URLSearchParams Uint16Array Uint32Array
    Uint8Array WeakMap WeakRef WeakSet WebSocket Worker WritableStream XMLHttpRequest afterAll afterEach alert atob
    beforeAll beforeEach btoa cancelAnimationFrame clearImmediate clearInterval clearTimeout confirm console crypto
    decodeURI decodeURIComponent describe document encodeURI encodeURIComponent expect fetch getComputedStyle history
    isFinite isNaN it jest localStorage location matchMedia navigator parseFloat parseInt performance process
    queueMicrotask requestAnimationFrame require sessionStorage setImmediate setInterval setTimeout structuredClone
    test vi window
    """.split()  # noqa: SIM905
)
VISITING = frozenset(
    "forEach map flatMap filter find findLast findIndex findLastIndex some every".split()  # noqa: SIM905
)
"""Methods of a list that hand each item to a function."""
COMPARING = frozenset({"sort", "toSorted"})
FOLDING = frozenset({"reduce", "reduceRight"})
SETTLING = frozenset({"then", "catch", "finally"})
ITERATOR = ("[Symbol.iterator]", "[Symbol.asyncIterator]")
_UNKNOWN_ARGUMENTS = 1000
"""As a count of the arguments supplied beforehand, it leaves every parameter unknown."""
_SAME_VALUE = frozenset(
    {"Object.freeze", "Object.seal", "Object.create", "Promise.resolve", "Promise.all", "structuredClone"}
)
_NODE_STEPS = {
    **dict.fromkeys(("path.join()", "path.resolve()", "path.posix.join()", "process.cwd()"), PathStep.JOIN),
    **dict.fromkeys(("url.fileURLToPath()", "url.pathToFileURL()", "path.normalize()", "String()"), PathStep.SAME),
    **dict.fromkeys(("vite.normalizePath()", ".href", ".pathname", ".toString()"), PathStep.SAME),
    **dict.fromkeys(("URL()", "url.URL()"), PathStep.URL),
    "path.dirname()": PathStep.PARENT,
}
PATH_STEPS = {
    **_NODE_STEPS,
    **{name.replace("path.", f"{twin}.", 1): it for name, it in _NODE_STEPS.items() for twin in ("pathe", "upath")},
    **dict.fromkeys(("__filename", "import.meta.url", "import.meta.filename"), PathStep.FILE),
    **dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), PathStep.FOLDER),
}
_SELF_CONTAINED = ("<text>.", "String().", "Number().", "Date().", "RegExp().", "Math.", "document.", "expect")
"""Nothing of the project's comes back from these."""
_STRING = Foreign("String()")


def list_of(items: Values) -> Foreign:
    return Foreign("Array()", arguments=((Foreign(TYPE_OF, arguments=(items,)),),))


def method_of(callee: Foreign) -> str:
    return callee.name.rpartition(".")[2]


class ScriptBuiltins:
    """Follows values through JavaScript's built-in functions, such as `map`, `bind` and `Promise.all`."""

    def __init__(self, evaluator: Evaluator, resolver: Resolver) -> None:
        self._evaluator = evaluator
        self._resolver = resolver
        self._argument = evaluator.calls.argument

    def redirected(self, callee: Foreign, site: Site) -> Value:
        """Turn the callee of `f.call(…)` or `f.apply(…)` into `f` itself."""
        function = callee.via
        if type(function) is not Function:
            return callee
        if callee.name == "<function>.call":
            return self._bound(function, site, -1)
        if callee.name == "<function>.apply":
            return self._bound(function, site, -1 if Spread in map(type, site.call.arguments) else _UNKNOWN_ARGUMENTS)
        return replace(callee, certain=True) if callee.name == "<function>.bind" else callee

    def result(self, callee: Foreign, site: Site) -> Values | None:
        name, via, argument = callee.name, callee.via, self._argument
        if name in _SAME_VALUE:
            return argument(site, 0) or None
        match name:
            case "<function>.bind" if type(via) is Function:
                return (self._bound(via, site, max(len(site.call.arguments) - 1, 0)),)
            case "<signature>" if type(via) is Literal:
                return containers.field(self._evaluator, via, RETURNED) or ()
            case "Object.values" | "Array.from" if len(site.call.arguments) == 1:
                return (
                    tuple(containers.as_sequence(each) for each in argument(site, 0) if containers.is_collection(each))
                    or None
                )
            case "Array.from" if made := self._returned(argument(site, 1)):
                return (list_of(made),)
            case "Array.of":
                return (Literal(site.file, Items(site.call.arguments), site.frame),)
            case "require" | "import":
                names = PathReader(self._evaluator, site.file.language).argument(site, 0)
                loaded = [each for it in names if "*" not in it for each in self._resolver.loaded(site, it)]
                assigned = merge(each.members or () for each in loaded) if name == "require" else ()
                return assigned or tuple(Module(each.file) for each in loaded) or None
            case "Object.entries":
                return merge([self._entries(each) for each in argument(site, 0)]) or None
            case "Object.keys":
                return (list_of((_STRING,)),)
            case "JSON.stringify" | "String":
                return (_STRING,)
        if name == ITERATE:
            members, iterators = self._evaluator.members, self._iterators(argument(site, 0))
            generated = (containers.iterate(self._evaluator, self._resolver, each) for each in iterators)
            return merge([members.of_all(self._returned(members.of_all(_own(iterators), "next")), "value"), *generated])
        if callee.certain and name.startswith(_SELF_CONTAINED):
            return (list_of((_STRING,)) if name.endswith(".split") else Foreign(f"{name}()", callee, site),)
        return None if via is None else self._method_result(via, method_of(callee), site)

    def _method_result(self, receiver: Value, method: str, site: Site) -> Values | None:
        if method == "then":
            return self._returned(self._argument(site, 0)) or None
        if method in SETTLING:
            return (receiver,)
        if not containers.is_collection(receiver):
            return None
        if method == "map":
            return (list_of(self._returned(self._argument(site, 0))),)
        if method in ("find", "findLast", "pop", "shift"):
            return doubted(containers.items(self._evaluator, self._resolver, receiver)) or None
        if type(receiver) is not Literal or type(items := receiver.expression) is not Items:
            return None
        if method == "next":
            return (Literal(receiver.file, Record(("value",), (Index(items, (None,)),)), receiver.frame),)
        if method == "concat" and (receiver.file, receiver.frame) == (site.file, site.frame):
            joined = Items((*items.items, *map(Spread, site.call.arguments)), items.ordered)
            return (Literal(site.file, joined, site.frame),)
        if method == "slice" and items.ordered and Spread not in map(type, items.items):
            ends = [containers.constant(self._argument(site, at)) for at in range(len(site.call.arguments))]
            if len(known := [end for end in ends if isinstance(end, int)]) == len(ends):
                start, stop, *_ = [*known, None, None]
                return (Literal(receiver.file, Items(items.items[start:stop]), receiver.frame),)
        return None

    def _entries(self, record: Value) -> Values:
        values = containers.as_sequence(record)
        if type(values) is not Literal or type(values.expression) is not Items:
            return ()
        return (Literal(values.file, Items((Items((None, Element(values.expression))),), False), values.frame),)

    def handed(self, callee: Foreign, position: int) -> Values | None:
        """The values that a built-in passes to one parameter of its callback: the items, for `x` in `a.map(x => …)`."""
        method, receiver = method_of(callee), callee.via
        if receiver is None:
            return None
        if method == "then" and not (type(receiver) is Foreign and receiver.site and not receiver.arguments):
            return (receiver,) if position == 0 else ()
        if not containers.is_collection(receiver):
            return None
        is_item = position < 2 if method in COMPARING else position == 1 if method in FOLDING else position == 0
        if method in VISITING | COMPARING | FOLDING:
            return containers.items(self._evaluator, self._resolver, receiver) if is_item else ()
        return None

    def invoked(self, site: Site) -> Iterator[Value]:
        """The functions that a built-in calls at once: a list's callback, or a loop's iterator."""
        members = self._evaluator.members
        if site.call.kind == CallKind.IMPLICIT:
            iterables = self._argument(site, 0)
            yield from (each for name in ITERATOR for each in members.of_all(_own(iterables), name))
            yield from members.of_all(_own(self._iterators(iterables)), "next")
        elif any(
            type(each) is Foreign and containers.is_collection(each.via) for each in self._evaluator.calls.callees(site)
        ):
            yield from self._argument(site, 0)

    def _iterators(self, iterables: Values) -> Values:
        return self._returned(merge(self._evaluator.members.of_all(_own(iterables), name) for name in ITERATOR))

    def _returned(self, functions: Values) -> Values:
        return merge([self._evaluator.calls.returned(each, None) for each in functions if type(each) is Function])

    def _bound(self, function: Function, site: Site, supplied: int) -> Function:
        given = self._argument(site, 0)
        receiver = given[0] if len(given) == 1 and function.receiver is None else function.receiver
        return replace(function, receiver=receiver, supplied=function.supplied + supplied)


def _own(values: Values) -> Values:
    """Keep the instances and object literals, whose `map` or `bind` may be the project's method and not a built-in."""
    return tuple(
        each for each in values if type(each) is Instance or (type(each) is Literal and type(each.expression) is Record)
    )
