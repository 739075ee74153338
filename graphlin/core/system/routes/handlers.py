"""Finds the functions that answer a route, behind wrappers and in view classes."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from graphlin.core.facts.expressions import Defined, Expression, Items, Name, Record, Result, Spread
from graphlin.core.facts.file import FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.containers import Placed
from graphlin.core.link.values import (
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Module,
    Site,
    Value,
    Values,
    merge,
    trail,
)
from graphlin.core.system.call_values import flattened, making_calls
from graphlin.core.system.definitions import class_member, library_bases, short_name, written_decorator
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.guards import Guards, guards_called, guards_in_record, guards_named
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.routes.arguments import listed_verbs, verb_of
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.rules import HandlerClassRule

WRAPPERS = Limit(100, "calls around one route's handler")
_NAMES_A_HANDLER = re.compile(
    r"handle|^(next|fn?|h|cb|run|fetch|default)$|func$|view|callback|controller|action|route|endpoint|inner|wrapped"
    r"|original|exec|resolve|service",
    re.IGNORECASE,
)
_HANDLER_FIELDS = ("handler", "handlers", "server", "fetch", "default")
"""The fields of an options object that hold the handler, or a record of handlers by HTTP method."""

_VERB_MEMBERS = tuple(f".{each.upper()}" for each in VERBS)

Handler = Function | Class


class Answer(NamedTuple):
    """A function or view class that answers requests, with what was learnt on the way to it."""

    handler: Handler
    verb: str = ""
    """The HTTP method that it answers, if a record of methods or a wrapper says."""
    guards: Guards = ()
    source: Handler | None = None
    """The view class that it belongs to, or the function that made it."""


class HandlerSearch:
    """Looks through wrappers such as `withAuth(withLog(f))` for the handlers of one route."""

    def __init__(self, context: FileContext, registration: Site | None = None) -> None:
        self._context = context
        self._rules = context.rules.all(HandlerClassRule)
        self._registering = registration.frame.stack if registration and registration.frame else ()
        """The calls of the project's own functions that led to the route's registration. They are no guards."""
        self._searched: dict[Site | Value, list[Answer]] = {}
        """What was found behind each call or object so far. It also cuts cycles."""
        self._confirmed: set[Site] = set()

    def of(self, values: Values) -> list[Answer]:
        return list(dict.fromkeys(each for value in values for each in self._of_value(value)))

    def of_written(self, file: FileFacts, written: Expression | None, frame: Frame | None) -> list[Answer]:
        """The handlers behind an expression, even where it calls a wrapper whose result cannot be followed."""
        evaluator = self._context.evaluator
        written = written.base if type(written) is Spread else written
        values = evaluator.evaluate(file, written, frame)
        lists = tuple(each for each in values if type(each) is Literal and type(each.expression) is Items)
        if found := self.of(values) or self.of(flattened(self._context, lists)[-1:]):
            return found
        site = self._own_call(file, written, frame)
        return self.inside(site) if site else []

    def of_handler(self, file: FileFacts, written: Expression | None, frame: Frame | None) -> list[Answer]:
        """The handlers behind what is surely a handler. If none is found, the function that makes it stands for it."""
        found = self.of_written(file, written, frame)
        site = None if found else self._own_call(file, written, frame)
        makers = self._context.evaluator.calls.callees(site) if site else ()
        return found or [Answer(each) for each in makers if type(each) is Function]

    def _own_call(self, file: FileFacts, written: Expression | None, frame: Frame | None) -> Site | None:
        if type(written) is Name and len(written.bindings) == 1:
            written = file.bindings[written.bindings[0]].value
        site = Site(file, file.calls[written.call], frame) if type(written) is Result else None
        return site if site and Function in map(type, self._context.evaluator.calls.callees(site)) else None

    def among(self, site: Site) -> list[Answer]:
        """The handlers among a call's arguments: the last, unless a parameter's name points at another."""
        if site not in self._searched and WRAPPERS.allows(len(self._searched)):
            self._searched[site] = []
            self._searched[site], is_confirmed = self._choose(site)
            if is_confirmed:
                self._confirmed.add(site)
        return self._searched.get(site, [])

    def inside(self, site: Site) -> list[Answer]:
        """The handlers that a wrapper's call is given, each with that wrapper among its guards."""
        context = self._context
        found = [each for each in self.among(site) if type(each.handler) is Function or each.source]
        if not found:
            return []
        calls = [each for each in (*(site.frame.stack if site.frame else ()), site) if each not in self._registering]
        guards = guards_called(context, calls[0]) if calls else ()
        verbs = listed_verbs(context, replace(site, call=written_decorator(site.file, site.call)))
        return [
            each._replace(verb=each.verb or verb, guards=(*guards, *each.guards))
            for each in found
            for verb in verbs or [""]
        ]

    def _is_confirmed(self, site: Site) -> bool:
        """Whether a call takes its handler under a name that says so, such as `handler` or `GET`."""
        return bool(self.among(site)) and site in self._confirmed

    def _choose(self, site: Site) -> tuple[list[Answer], bool]:
        """Pick the handlers among a call's arguments, and say whether the name that they are given confirms it."""
        keywords = site.call.keywords or {}
        if found := self._by_verb({key: Placed(site.file, each, site.frame) for key, each in keywords.items()}):
            return found, True
        given = [*zip(self._parameter_names(site), site.call.arguments, strict=False), *keywords.items()]
        given.sort(key=lambda each: bool(_NAMES_A_HANDLER.search(each[0])))
        for name, written in reversed(given):
            if found := self.of_written(site.file, written, site.frame):
                return found, type(written) is Record or bool(_NAMES_A_HANDLER.search(name))
        return [], False

    def _parameter_names(self, site: Site) -> list[str]:
        callees = self._context.evaluator.calls.callees(site)
        parameters = next((each.definition.parameters for each in callees if type(each) is Function), ())
        names = [each.name for each in parameters]
        rest = names[-1] if parameters and parameters[-1].rest else ""
        return [*names, *[rest] * len(site.call.arguments)][: len(site.call.arguments)]

    def _by_verb(self, fields: Mapping[str, Placed]) -> list[Answer]:
        """Read a record of handlers by HTTP method, such as `{GET: list, POST: create}`."""
        return [
            each._replace(verb=key.upper())
            for key, field in fields.items()
            if key.lower() in VERBS
            for each in self.of_written(*field) or self._first_item(*field)
        ]

    def _first_item(self, file: FileFacts, written: Expression | None, frame: Frame | None) -> list[Answer]:
        return self.of_written(file, written.items[0], frame) if type(written) is Items and written.items else []

    def _of_value(self, value: Value) -> list[Answer]:
        if type(value) is Function:
            return self._of_function(value)
        if type(value) is Class:
            return [Answer(value)]
        if value not in self._searched:
            self._searched[value] = []
            if type(value) is Instance:
                self._searched[value] = self._of_instance(value)
            elif type(value) is Literal:
                self._searched[value] = self._of_literal(value)
            elif type(value) is Module:
                self._searched[value] = self.of(self._context.evaluator.members.of(value, "default"))
            elif type(value) is Foreign:
                self._searched[value] = self._of_foreign(value)
        return self._searched[value]

    def _of_function(self, function: Function) -> list[Answer]:
        frame = function.closure
        if frame is None or frame.site is None:
            return [Answer(function)]
        own, inner = Answer(function, source=Function(function.file, frame.definition)), self.inside(frame.site)
        is_wrapper = self._is_confirmed(frame.site) or any(each.verb for each in inner)
        return inner if inner and is_wrapper else [*inner, own]

    def _of_instance(self, instance: Instance) -> list[Answer]:
        context, site = self._context, instance.site
        held = merge(context.evaluator.members.of(instance, rule.method) for rule in self._rules if rule.method)
        is_adapter = site and (len(site.call.arguments) == 1 or (held and self._is_confirmed(site)))
        if site and is_adapter and (inner := self.inside(site)):  # As in `Adapter(show)` or `adapter{handle: show}`.
            return inner
        if own := [each for each in held if type(each) is Function]:
            return self.of(tuple(own))
        if not any(rule.verb_methods for rule in self._rules):
            return []
        # Any object may have a `get`, so only a name such as `on_get` shows it to be a view.
        is_view = any(short_name(each) not in VERBS for each in verb_methods(context, instance.cls).values())
        return [Answer(instance.cls, source=instance.cls)] if is_view else []

    def _of_literal(self, literal: Literal) -> list[Answer]:
        evaluator, written = self._context.evaluator, literal.expression
        if type(written) is Items and len(written.items) == 2:  # As in `[UsersController, "index"]`.
            holders, named = (evaluator.evaluate(literal.file, each, literal.frame) for each in written.items)
            if not isinstance(method := containers.constant(named), str):
                return []
            classes = [each.handler for each in self.of(evaluator.calls.produced(holders))]
            with containers.unnamed_reads(evaluator, method):
                return self.of(
                    merge(class_member(self._context, each, method) for each in classes if type(each) is Class)
                )
        if type(written) is not Record:
            return []
        fields = self._fields(literal, set())
        if found := self._by_verb(fields):
            return found
        likely = (key for key in fields if _NAMES_A_HANDLER.search(key) and not re.match("on[A-Z]|.*rror", key))
        for key in dict.fromkeys((*(each for each in _HANDLER_FIELDS if each in fields), *likely)):
            found = self.of_written(*fields[key])
            if found := [each for each in found if type(each.handler) is Function or key == "handler"]:
                guards = guards_in_record(self._context, literal)
                return [each._replace(guards=(*guards, *each.guards)) for each in found]
        options = (each for each in containers.field(evaluator, literal, "options") or () if type(each) is Literal)
        return self.of(tuple(options))

    def _fields(self, record: Literal, seen: set[Value]) -> dict[str, Placed]:
        """A record's fields, with those of the records that are spread into it."""
        fields, written = dict[str, Placed](), record.expression
        if type(written) is not Record or record in seen or not WRAPPERS.allows(len(seen)):
            return fields
        seen.add(record)
        for base in written.bases:
            for each in self._context.evaluator.evaluate(record.file, base, record.frame):
                fields |= self._fields(each, seen) if type(each) is Literal else {}
        own = zip(written.keys, written.values, strict=True)
        return fields | {key: Placed(record.file, value, record.frame) for key, value in own if key}

    def _of_foreign(self, value: Foreign) -> list[Answer]:
        *steps, start = trail(value)
        if value.site is None:  # It may be taken from a wrapper's result, as in `const { POST } = serve(run)`.
            made = value.via.site if type(value.via) is Foreign and value.name.endswith(_VERB_MEMBERS) else None
            return self.inside(made) if made and Defined in map(type, made.call.arguments) else []
        if type(start) is Function:  # As in `show.layer(log)`.
            added = [guards_named(self._context, site, site.call.arguments) for site in making_calls(steps)]
            guards = tuple(name for names in added for name in names if not value.name.endswith(".bind()"))
            return [each._replace(guards=(*guards, *each.guards)) for each in self._of_function(start)]
        if type(start) is Class and any(value.name.endswith(f".{rule.factory}()") for rule in self._rules):
            return [Answer(start, source=start)]
        if any(matches(value.name, rule.options) for rule in self._rules):
            return []
        if any(matches(value.name, rule.chains) for rule in self._rules):
            return self._chained(value)
        return self.inside(value.site) or self.among(value.site)

    def _chained(self, value: Foreign) -> list[Answer]:
        """The handlers that calls such as `router.get(list)` give to the object from which a value comes."""
        context, made = self._context, making_calls(trail(value))[-1]
        return [
            each._replace(verb=verb)
            for site in context.named(VERBS)
            if (verb := verb_of(site.call.name))
            and any(made in making_calls(trail(callee)) for callee in context.callees(site))
            for each in self.among(site)
        ]


def unwrapped(context: FileContext, values: Values) -> list[Handler]:
    """The functions and view classes that values stand for, seen through wrappers such as `asyncHandler(f)`."""
    return list(dict.fromkeys(each.handler for each in HandlerSearch(context).of(values)))


def last_handler(context: FileContext, site: Site) -> list[Handler]:
    """The handler among a call's arguments. It is mostly the last function or class, since middleware comes first."""
    return list(dict.fromkeys(each.handler for each in HandlerSearch(context).among(site)))


def verb_methods(context: FileContext, view: Class) -> dict[str, Function]:
    """Map each HTTP method to the view class's method that is named after it, such as `get` or `on_post`."""
    bases = library_bases(context, view)
    rules = (
        each
        for each in context.rules.all(HandlerClassRule)
        if not each.bases or any(matches(base, each.bases) for base in bases)
    )
    forms = ("{get}", *(each for rule in rules for each in rule.verb_methods))
    names = ((verb, method_name(form, verb)) for form in forms for verb in VERBS)
    return {
        verb.upper(): each
        for verb, name in names
        for each in class_member(context, view, name)
        if type(each) is Function
    }


def method_name(form: str, verb: str) -> str:
    """Fill an HTTP method into a name such as `on_{get}` or `do{Get}`, in the case that is written there."""
    return form.replace("{get}", verb).replace("{Get}", verb.title()).replace("{GET}", verb.upper())
