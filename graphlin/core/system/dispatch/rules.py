"""The kinds of rule that describe mediators, event buses and signals. `docs/packs/dispatch.md` has their keys."""

from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, CallRule, LibraryCall, Rule

OWN = "<own>"
"""Starts the name by which a rule matches the project's own code, as in `<own>.EventBus().publish`."""


class DispatchCall(LibraryCall):
    """The base of the rules for the calls that send a message, or that register a handler."""

    bus: str = ""
    emitter: ArgumentPlace | None = None
    message: ArgumentPlace | None = None
    by_class: bool = False
    of_field: bool = False
    sender: ArgumentPlace | None = None


class DispatchSend(DispatchCall):
    """A rule for the calls that run the handlers of a message, such as `mediator.Send(command)`."""

    signals: tuple[str, ...] = ()
    to_receiver: bool = False
    prefixed: bool = False
    ignores: tuple[str, ...] = ()


class DispatchListen(DispatchCall):
    """A rule for the calls and decorators that register a handler, such as `emitter.on("saved", notify)`."""

    handler: ArgumentPlace | None = None
    methods: tuple[str, ...] = ()
    class_tests: tuple[str, ...] = ()


class DispatchClass(Rule):
    """A rule for the classes that are handlers by what they implement, such as `IRequestHandler<T>`, or by name."""

    bus: str = OWN
    bases: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    methods: tuple[str, ...]


class DispatchTable(CallRule):
    """A rule for the calls that make a store from tables of named handlers, such as Vuex's `createStore`."""

    tables: tuple[str, ...]
    senders: tuple[str, ...] = ()
    modules: str = ""
    prefixed_by: str = ""
    unprefixed_by: str = ""


class NamedSignal(CallRule):
    """A rule for the calls that give the same signal whenever they are given the same name."""

    name: ArgumentPlace = FIRST
