"""The `[[rpc.…]]` rules of a pack. `docs/packs/rpc.md` explains each key."""

import re
from enum import StrEnum

from inflection import camelize, underscore

from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace, CallRule, Rule, as_regex, matches

NAME, CLASS, ROOT = "{name}", "{class}", "{root}"


class NamedBy(StrEnum):
    """What names a procedure where no argument does."""

    NOTHING = "nothing"
    HANDLER = "handler"
    VARIABLE = "variable"


class RpcNaming(Rule):
    """The keys by which a name in the code becomes the name of a procedure."""

    protocol: str
    template: str = NAME
    only: tuple[str, ...] = ("*",)
    ignored: tuple[str, ...] = ()
    trim: tuple[str, ...] = ()
    camel_case: bool = False
    snake_case: bool = False

    def allows(self, name: str) -> bool:
        return matches(name, self.only) and not matches(name, self.ignored)

    def spelled(self, name: str) -> str:
        """Turn a name in the code, such as `resolve_all_books`, into the one that callers use: `allBooks`."""
        for before, _, after in (each.rpartition("*") for each in self.trim):
            kept = re.fullmatch(f"{as_regex(before)}(.+){re.escape(after)}", name)
            name = kept[1] if kept else name
        if self.camel_case and (words := name.lstrip("_")):  # Leading underscores stay, as in `_entities`.
            name = name.removesuffix(words) + camelize(words, uppercase_first_letter=False)
        return underscore(name) if self.snake_case else name


class RpcHandlerRule(CallRule, RpcNaming):
    """A call or decorator that registers one handler, such as `socket.on("join", join)` or `@mcp.tool()`."""

    name: ArgumentPlace = FIRST
    named_by: NamedBy = NamedBy.NOTHING
    handler: ArgumentPlace = NO_ARGUMENT
    root: ArgumentPlace = NO_ARGUMENT
    given: tuple[str, ...] = ()
    takes_factory: bool = False
    connects: bool = False


class RpcTableRule(CallRule, RpcNaming):
    """A call that is given handlers in a record, by their names, such as Pothos's `queryFields`."""

    table: ArgumentPlace = FIRST
    added_by: tuple[str, ...] = ()
    root: ArgumentPlace = NO_ARGUMENT


class RpcClassRule(CallRule, RpcNaming):
    """A base class, annotation or call that makes a class's methods procedures, such as SignalR's `Hub`."""

    classes: ArgumentPlace = NO_ARGUMENT
    root: ArgumentPlace = NO_ARGUMENT
    fields: bool = False
    capitalised: bool = False


class RpcNameRule(CallRule):
    """A call whose result carries a procedure's name to where it is registered, such as `mcp.NewTool("add")`."""

    name: ArgumentPlace = FIRST


class RpcRootRule(Rule):
    """One of GraphQL's root types, with the names of the classes that may stand for it."""

    name: str
    classes: tuple[str, ...] = ()


class RpcRecordRule(RpcNaming):
    """A record that declares procedures by its shape, where no call shows what becomes of it."""

    fields: tuple[str, ...] = ()
    name_field: str = "name"
    files: tuple[str, ...] = ("*",)
    dependencies: tuple[str, ...] = ()
    unless_imports: tuple[str, ...] = ()


class RpcDirectiveRule(Rule):
    """The directives that mark functions as running on the server, and files as running in the browser."""

    protocol: str
    server: str
    client: str


class RpcRouterRule(CallRule):
    """A call that gathers procedures and other routers under names, or that serves a router."""

    protocol: str
    members: ArgumentPlace = NO_ARGUMENT
    name: ArgumentPlace = NO_ARGUMENT
    serves: bool = False
    functions: bool = False


class RpcCallRule(CallRule, RpcNaming):
    """A call that names the procedure which it calls, or that is given a GraphQL document."""

    name: ArgumentPlace = NO_ARGUMENT
    document: ArgumentPlace = NO_ARGUMENT


class RpcProxyRule(Rule):
    """A client whose attributes spell the procedure's name, as in `client.books.list.query()`."""

    protocol: str
    clients: tuple[str, ...]
    verbs: tuple[str, ...] = ()
    local: bool = False


class RpcGeneratedRule(Rule):
    """Imports from generated code, which is not read, whose names tell what they call."""

    protocol: str
    modules: tuple[str, ...] = ()
    operations: tuple[str, ...] = ()


class RpcWords(Rule):
    """Names that all protocols share."""

    handler_fields: tuple[str, ...] = ()
    handler_methods: tuple[str, ...] = ()
    procedures: tuple[str, ...] = ()
    middleware: tuple[str, ...] = ()
    listings: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    lazy: tuple[str, ...] = ()
