"""The `[[pages.*]]` rules of a pack, which describe client-side routers. `docs/packs/pages.md` explains each key."""

from graphlin.core.system.packs.rules import NO_ARGUMENT, ArgumentPlace, CallRule, Rule
from graphlin.core.system.routes.rules import FileLayout


class PageFilesRule(FileLayout):
    """A rule for files that are pages at their paths."""

    exports: tuple[str, ...] = ("default",)
    loaders: tuple[str, ...] = ()


class PageRecordRule(Rule):
    """A rule for a router that is configured with objects or elements which pair a `path` with a component."""

    dependencies: tuple[str, ...] = ()
    components: tuple[str, ...] = ()
    children: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    guards: tuple[str, ...] = ()
    guard_components: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()


class PageCallRule(CallRule):
    """A call that declares a page, or a group of pages."""

    path: ArgumentPlace = NO_ARGUMENT
    dotted: bool = False
    components: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    file: ArgumentPlace = NO_ARGUMENT
    children: ArgumentPlace = NO_ARGUMENT
    is_layout: bool = False
    starts_app: bool = False
