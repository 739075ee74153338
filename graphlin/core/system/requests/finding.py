"""Finds the requests that a file makes."""

import re
from collections.abc import Iterator

from attrs import frozen

from graphlin.core.extract.expressions import MODULE, Expression, Record, Template, Text
from graphlin.core.extract.facts import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, Values
from graphlin.core.system.phrases import HOLE, Phrase, Variable, interpolated, plain
from graphlin.core.system.requests.bases import Registered, bases_of, client_of, find_registered
from graphlin.core.system.requests.clients import DECLARED_CLIENTS, DECLARED_REQUESTS, MAPPINGS, METHODS, SENDS, Sends
from graphlin.core.system.requests.generated import operation_key
from graphlin.core.system.rules import Argument
from graphlin.core.system.scene import Match, Scene, Spot

_VERB = re.compile(rf"(?:Http|Method)?({'|'.join(METHODS)})", re.IGNORECASE)
_SCRIPTS = ("javascript", "typescript")


@frozen
class Request:
    spot: Spot
    method: str
    """Empty where it is not known."""
    url: Phrase
    base: Phrase = ()
    client: str = ""
    """See `Registered`."""
    is_declared: bool = False
    """By an annotation, so it is sent only where the method is called."""


def find_requests(scene: Scene) -> Iterator[Request | Registered]:
    yield from find_registered(scene)
    for match in scene.matches(SENDS):
        yield from _requests(scene, match, scene.spot(match.site))
    is_script = scene.file.language in _SCRIPTS
    calls, outline = scene.file.calls, scene.outline
    given_paths = {at for at in outline.given_data for each in calls[at].arguments if _may_be_path(each, is_script)}
    for site in scene.sites(sorted(given_paths.difference(outline.classes))):
        for match in scene.matches_within(site, scene.callees(site), SENDS):
            yield from _requests(scene, match, scene.spot(site, match.site))
    for site, callees in scene.every_call() if is_script else ():
        if callees and type(callees[0]) is not Function:
            yield from _generated(scene, site, callees)
    yield from _declared(scene)


def _may_be_path(argument: Expression | None, is_script: bool) -> bool:
    if type(argument) is Record:
        return "url" in argument.keys
    if type(argument) is Template:
        return "/" in "".join(argument.pieces) or any(_may_be_path(hole, is_script) for hole in argument.holes)
    return type(argument) is Text and argument.value is not None and (is_script or "/" in argument.value)


def _requests(scene: Scene, match: Match[Sends], spot: Spot) -> Iterator[Request]:
    method, bases = _method(scene, match), bases_of(scene, match.site, (match.callee.via,) if match.callee.via else ())
    client = client_of(scene, match.site, match.callee) if scene.file.language == "csharp" else ""
    for url in scene.phrases(match.site, match.rule.url) or (((HOLE,),) if bases or client else ()):
        for base in bases or ((),):
            yield Request(spot, method, url, base, client)


def _method(scene: Scene, match: Match[Sends]) -> str:
    rule = match.rule
    if rule.method is None:
        names = match.callee.name.split(".")[:0:-1] or [match.callee.name]
    else:
        given = scene.argument(match.site, rule.method)
        names = [plain(phrase) for phrase in scene.texts.of(given)]
        names += [value.name.rpartition(".")[2] for value in given if type(value) is Foreign]
        if len(names) > 1:
            return ""
    return next((found[1].upper() for found in map(_VERB.match, names) if found), rule.default_method)


def _generated(scene: Scene, site: Site, callees: Values) -> Iterator[Request]:
    """Calls of a generated client's operations."""
    for callee in callees:
        if type(callee) is Foreign and callee.certain and "()" not in callee.name and "." in callee.name:
            operations = scene.evaluator.project.lookup(operation_key(callee.name.rpartition(".")[2]))
            if len(operations) == 1 and callee.name.partition(".")[0] not in scene.packages:
                method, _, path = operations[0].partition(" ")
                yield Request(scene.spot(site), method, (path,))


def _declared(scene: Scene) -> Iterator[Request]:
    file = scene.file
    clients = {match.site.call: match for match in scene.matches(DECLARED_CLIENTS)}
    tables = (DECLARED_REQUESTS, MAPPINGS) if clients else (DECLARED_REQUESTS,)
    mappings = {match.site.call: match for table in tables for match in scene.matches(table)}
    for index, method in enumerate(file.definitions if mappings else ()):
        interface = file.definitions[method.parent]
        client = next((clients[file.calls[each]] for each in interface.decorators if file.calls[each] in clients), None)
        mapping = next((mappings[file.calls[each]] for each in method.decorators if file.calls[each] in mappings), None)
        if mapping is None or method.traits & Trait.CLASS or method.parent == MODULE:
            continue
        if client is None and MAPPINGS.match(mapping.callee.name):
            continue
        verb = _method(scene, Match(Sends("", "", method=Argument(None, "method")), mapping.site, mapping.callee))
        sites = (mapping.site, client.site) if client else (mapping.site,)
        spot = Spot(file.path, code_id(file, index), scene.spot(*sites).evidence)
        prefix = next(iter(scene.phrases(client.site, Argument(None, "path"))), ()) if client else ()
        name = next(iter(scene.phrases(client.site, Argument(None, "name value"))), None) if client else None
        for base in (scene.phrases(client.site, client.rule.base) if client else ()) or ((),):
            for url in scene.phrases(mapping.site, mapping.rule.url) or ((),):
                path, known_as = (*prefix, "/", *url), code_id(file, method.parent)
                yield Request(
                    spot,
                    verb or _method(scene, mapping),
                    path,
                    _or_else(interpolated(plain(base)), name),
                    known_as,
                    True,
                )


def _or_else(base: Phrase, name: Phrase | None) -> Phrase:
    """Where a declared client's URL is a setting that is not seen, the service that it names is meant."""
    given = [part for part in base if part]
    if name and len(given) == 1 and isinstance(given[0], Variable) and given[0].fallback is None:
        return (Variable(given[0].name, name),)
    return base
