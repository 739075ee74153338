"""Finds remote procedures and their callers, draws each procedure as a route, and links the calls to it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from graphlin.core.limits import Limit
from graphlin.core.link.nodes import cite
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.grpc.recogniser import find_grpc
from graphlin.core.system.membership import may_serve
from graphlin.core.system.parts import Part
from graphlin.core.system.rpc.calls import find_calls
from graphlin.core.system.rpc.classes import find_classes
from graphlin.core.system.rpc.directives import find_by_directive
from graphlin.core.system.rpc.documents import DOCUMENT, GRAPHQL
from graphlin.core.system.rpc.findings import RpcCall, RpcFinding, RpcInterceptors, RpcNesting, RpcOperation, RpcServed
from graphlin.core.system.rpc.handlers import find_registered
from graphlin.core.system.rpc.records import find_records
from graphlin.core.system.rpc.routers import find_routers
from graphlin.core.system.strings import setting_key
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Kind, Relation
from graphlin.model.ids import NodeId

PLACES = Limit(200, "places of one router of procedures")
_Key = tuple[str, str]
"""A protocol, and a name in lower case."""


def find_rpcs(context: FileContext) -> Iterator[RpcFinding]:
    for find in (find_grpc, find_routers, find_registered, find_classes, find_records, find_by_directive, find_calls):
        yield from find(context)


def draw_rpcs(findings: Sequence[RpcFinding], system: SystemContext, drawing: Drawing) -> None:
    procedures = _Procedures(system, drawing, [each for each in findings if type(each) is RpcNesting])
    passed = {each.function: each.guards for each in findings if type(each) is RpcInterceptors}
    served = (each for each in findings if type(each) is RpcServed)
    procedures.serve([replace(each, guards=(*passed.get(each.origin.owner, ()), *each.guards)) for each in served])
    operations = _operations([each for each in findings if type(each) is RpcOperation], system)
    sent = (*(each for each in findings if type(each) is RpcCall), *operations)
    calls = [(call, runner) for call in sent for runner in _senders(call.origin, system)]
    # Those that could reach several parts are tried again, once the others have shown which the caller talks to.
    for call, runner in [each for each in calls if not procedures.call(*each)]:
        procedures.call(call, runner, is_retried=True)


def _senders(origin: Origin, system: SystemContext) -> Sequence[Part]:
    """The services that run some code or, for a document that no code is seen to send, the part that holds it."""
    if origin.owner.startswith(("module:", "class:", "function:")):
        return system.runners(origin)
    return [each for each in system.runners_of_file(origin.path) if each.is_drawn and each.id == origin.owner]


def _operations(found: list[RpcOperation], system: SystemContext) -> Iterator[RpcCall]:
    """Turn GraphQL operations into calls. Where no function is seen to send one, the place that holds it does."""
    written = [each for each in found if each.fields]
    for file, operations in system.readings(DOCUMENT):
        for runner in system.runners_of_file(file.path):
            for name, line, fields in operations:
                origin = Origin(file.path, runner.id, (cite(file, line, line),))
                written.append(RpcOperation(origin, GRAPHQL, name, tuple(fields)))
    by_name = defaultdict[str, list[RpcOperation]](list)
    for each in written:
        by_name[setting_key(each.name)].append(each)
    sent = [(each.origin, each) for each in written if each.origin.owner.startswith("function:")]
    for use in (each for each in found if not each.fields):
        namesakes = by_name.get(setting_key(use.name), ())
        own = set(system.runners_of_file(use.origin.path))
        near = [each for each in namesakes if not own.isdisjoint(system.runners_of_file(each.origin.path))]
        sent += [(use.origin, each) for each in near or namesakes]
    used = {(each.name, each.fields) for _, each in sent}
    sent += [(each.origin, each) for each in written if (each.name, each.fields) not in used]
    return (RpcCall(origin, each.protocol, (field,)) for origin, each in sent for field in each.fields)


class _Procedures:
    """Draws the procedures that each service answers, and then the calls that reach them."""

    def __init__(self, system: SystemContext, drawing: Drawing, nestings: list[RpcNesting]) -> None:
        self._system, self._drawing = system, drawing
        self._parents = defaultdict[str, list[RpcNesting]](list)
        for each in nestings:
            self._parents[each.child].append(each)
        self._routes = defaultdict[_Key, dict[Part, set[NodeId]]](dict)
        """By the name that callers use. The empty name lists a protocol's servers."""
        self._handlers = defaultdict[_Key, list[NodeId]](list)
        self._serving = {
            part for part in system.parts if part.kind is not Kind.CLIENT and may_serve(part, system.rules)
        }

    def serve(self, procedures: list[RpcServed]) -> None:
        homes = defaultdict[str, set[str]](set)
        for each in procedures:
            homes[each.name].update([each.origin.path] if each.alias.startswith("function:") else ())
        for each in procedures:
            # Functions of one name in several files are different procedures.
            suffix = f" ({each.origin.path})" if len(homes[each.name]) > 1 else ""
            for prefix, runners in self._places(each):
                self._handlers[each.protocol, (prefix + each.name).lower()] += each.handlers
                for runner in [part for part in runners if part in self._serving] or runners:
                    self._draw(each, runner, prefix + each.name + suffix)

    def _places(self, served: RpcServed) -> list[tuple[str, Sequence[Part]]]:
        """The prefixes that its routers give a procedure, each with the services that answer it there."""
        if not served.router:
            find = self._system.runners if served.method else lambda origin: self._system.runners_of_file(origin.path)
            return [("", find(served.origin))]
        hosted, loose = [], []
        pending = [([served.router], "", served.origin.path)]
        for routers, prefix, path in pending:
            holders = [each for each in self._parents.get(routers[-1], ()) if each.parent not in routers]
            if not holders:
                loose.append((prefix, self._system.runners_of_file(path)))
            for each in holders:
                if not each.parent:
                    hosted.append((prefix, self._system.runners(each.origin)))
                elif PLACES.allows(len(pending), path):
                    pending.append(([*routers, each.parent], each.prefix + prefix, each.origin.path))
        return hosted or loose

    def _draw(self, served: RpcServed, runner: Part, name: str) -> None:
        origin, doubtful, drawing = served.origin, runner.doubtful or served.doubtful, self._drawing
        if served.method:
            id = drawing.route(origin, runner, served.method, name, doubtful, served.guards)
        else:
            id = drawing.entry_point(origin, runner, Kind.ROUTE, f"RPC {name}", doubtful, served.guards)
        for key in (name.lower(), served.alias.lower(), ""):
            self._routes[served.protocol, key].setdefault(runner, set()).update([id] if key else ())
        for handler in served.handlers:
            drawing.edge(origin.path, id, Relation.CALLS, handler, origin.evidence, doubtful)

    def call(self, call: RpcCall, runner: Part, is_retried: bool = False) -> bool:
        """Draw a call, and say whether it was found to reach anything."""
        origin, keys = call.origin, [(call.protocol, name.lower()) for name in call.names or ("",)]
        servers = defaultdict[Part, set[NodeId]](set)
        for part, ids in (each for key in keys for each in self._routes.get(key, {}).items()):
            if not is_retried or (runner, part) in self._drawing.connected:
                servers[part] |= ids
        if call.is_local and runner not in servers:
            for handler in (each for key in keys for each in self._handlers.get(key, ())):
                self._drawing.edge(origin.path, origin.owner, Relation.CALLS, handler, origin.evidence)
        elif (runner.is_drawn or not call.service) and (reached := self._server(call, runner, list(servers))):
            ids = servers[reached.part]
            self._drawing.access(origin, runner, Relation.CALLS, reached, min(ids) if len(ids) == 1 else None)
        else:
            return False
        return True

    def _server(self, call: RpcCall, runner: Part, servers: list[Part]) -> ReachedPart | None:
        """The part that a call reaches: the one at its address, or else the only one that serves the procedure."""
        system = self._system
        for expanded in (system.expand(address, runner) for address in call.addresses):
            if part := system.part_at(parse_address(expanded.text), runner):
                return ReachedPart(part, expanded.evidence)
        if runner in servers and not call.service:
            return ReachedPart(runner)
        servers = [each for each in servers if not each.doubtful] or servers
        if len(servers) == 1:
            return ReachedPart(servers[0])
        # Its server may be in a language that is not parsed. Then a part that the caller is given must bear its name.
        service = "" if servers else setting_key(call.service).removesuffix("service")
        given = {
            found.part: found
            for found in (system.given(runner) if servers or service else ())
            if found.part in servers or setting_key(found.part.name).removesuffix("service") == (service or None)
        }
        return next(iter(given.values())) if len(given) == 1 else None
