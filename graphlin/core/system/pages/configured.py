"""Finds the pages that a router is configured with: in objects, in elements such as `<Route>`, or by calls."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain, repeat
from posixpath import join, normpath

from graphlin.core.facts.expressions import COMPONENT, Either, Expression, Items, Record, Spread
from graphlin.core.facts.file import FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.nodes import folders_of, is_module
from graphlin.core.link.values import Class, Foreign, Function, Literal, Module, Site, Value, Values, merge
from graphlin.core.system.call_values import argument_values, call_key, flattened, written_values
from graphlin.core.system.file_context import FileContext, RuleMatch, fields_of
from graphlin.core.system.file_paths import depends_on_any, dotted_path, package_of
from graphlin.core.system.nesting import Nested
from graphlin.core.system.packs.rules import NO_ARGUMENT, keyword, matches
from graphlin.core.system.pages.components import children_of, components, names_of, wrappers
from graphlin.core.system.pages.findings import FoundPage
from graphlin.core.system.pages.rules import PageCallRule, PageRecordRule
from graphlin.core.system.routes.arguments import UNREADABLE, paths_at, readable
from graphlin.core.system.strings import plain

STEPS = Limit(2_000, "steps to the pages within one page")
_PATH = "path"
_FILE_PATH = re.compile(r"[\w.()\[\]$+-]+(/[\w.()\[\]$+-]+)+|[\w.-]+\.([jt]sx?|vue)")
_SUFFIXES = (".tsx", ".jsx", ".ts", ".js", ".vue")
_ENDINGS = ("", *_SUFFIXES, *(f"/index{each}" for each in _SUFFIXES))
_PLACING_KEYS = frozenset({_PATH, "index", "element"})
_HOLDERS = frozenset({Record, Items, Either, Spread})


def find_configured(context: FileContext) -> Iterator[FoundPage | Nested]:
    for match in context.matching(PageCallRule):
        yield from _called(context, match)
    if not context.rules.all(PageRecordRule):
        return
    rule = context.rules.joined(PageRecordRule)
    candidates = list(_candidates(context.file, rule))
    package = package_of(context) if candidates else None
    if package is not None and (
        not context.packages.isdisjoint(rule.dependencies) or depends_on_any(context, package, rule.dependencies)
    ):
        declared = {_record_key(context, Literal(context.file, each)) for each, _ in candidates if _may_be_page(each)}
        for record, owner in candidates:
            yield from _declared(context, rule, record, owner, declared)


def _candidates(file: FileFacts, rule: PageRecordRule) -> Iterator[tuple[Record, int]]:
    """The records in a file that may declare pages, each with the definition that it is in. This evaluates nothing."""
    contents = {*rule.components, *rule.children, *rule.parents}
    pending = [(each, owner) for each, owner, _ in written_values(file) if type(each) in _HOLDERS]
    for expression, owner in pending:
        inner: Iterable[Expression | None] = ()
        if type(expression) is Record and COMPONENT not in expression.keys:
            if expression.line and not contents.isdisjoint(expression.keys):
                yield expression, owner
            inner = (*expression.values, *expression.bases)
        elif type(expression) in _HOLDERS:
            inner = _held(expression)
        pending += [(each, owner) for each in inner if type(each) in _HOLDERS]


def _held(expression: Expression | None) -> Iterable[Expression | None]:
    if type(expression) is Spread:
        return (expression.base,)
    return expression.items if type(expression) is Items else expression.options if type(expression) is Either else ()


def _declared(
    context: FileContext, rule: PageRecordRule, written: Record, owner: int, declared: Container[str]
) -> Iterator[FoundPage | Nested]:
    record = Literal(context.file, written)

    def field(*keys: str) -> Values:
        return merge(fields_of(context, (record,), key) for key in keys)

    origin, key = context.origin_at(owner, written.line), _record_key(context, record)
    given = containers.field(context.evaluator, record, _PATH)
    inner = _pages_in(context, rule, field(*rule.children))
    parents = _pages_in(context, rule, field(*rule.parents))
    if given is None and not (inner or parents or _may_be_page(written)):
        return
    shown = next(filter(None, map(field, rule.components)), ())
    content = [
        each
        for each in children_of(context, (record,))
        if type(each) is Function or (_is_element(each) and _record_key(context, each) not in declared)
    ]
    handlers = components(context, _module(context, shown) or shown or (() if given is None else tuple(content)))
    guards = [*names_of(flattened(context, field(*rule.guards))), *wrappers(context, shown)]
    around = names_of(fields_of(context, shown, COMPONENT)) if inner else []
    if around and (given is None or matches(around[0], rule.guard_components)):
        guards, handlers = guards + around, ()
    paths = [None if inner else ()] if given is None else readable(context.texts.of(given)) or UNREADABLE
    yield from (FoundPage(origin, path, handlers, key, tuple(guards)) for path in paths)
    yield from (Nested(origin, key, child) for child in inner if child != key)
    yield from (Nested(origin, parent, key) for parent in parents)


def _may_be_page(written: Record) -> bool:
    return not _PLACING_KEYS.isdisjoint(written.keys)


def _is_element(value: Value) -> bool:
    return type(value) is Literal and type(value.expression) is Record and COMPONENT in value.expression.keys


def _record_key(context: FileContext, record: Value) -> str:
    if type(record) is not Literal or type(written := record.expression) is not Record:
        return ""
    return f"{context.evaluator.project.whole(record.file).path}@{written.line}:{written.column}"


def _pages_in(context: FileContext, rule: PageRecordRule, values: Values) -> list[str]:
    """The keys of the pages that values lead to, through lists, lazy imports and a framework's modules."""
    keys: list[str] = []
    pending = list(values)
    seen = set(pending)
    for value in pending:
        inner: Values = ()
        if type(value) is Literal and type(value.expression) is Record:
            inner = merge(fields_of(context, (value,), key) for key in rule.lists)
            is_plain_element = _is_element(value) and not fields_of(context, (value,), COMPONENT)
            inner = children_of(context, (value,)) if is_plain_element else inner
            keys += [] if inner else [_record_key(context, value)]
        elif (made := context.made_by(value, PageCallRule)) is not None:
            keys.append(call_key(context, made.site))
        else:
            inner = _inside(context, value)
        fresh = [each for each in inner if each not in seen and STEPS.allows(len(seen))]
        seen.update(fresh)
        pending += fresh
    return keys


def _inside(context: FileContext, value: Value) -> Values:
    evaluator = context.evaluator
    if type(value) is Literal:
        return context.texts.items(value)
    if type(value) is Function:
        return evaluator.calls.returned(value, None)
    if type(value) is Module:
        return evaluator.members.of(value, "default")
    if type(value) is Class:
        marks = (Site(value.file, value.file.calls[each]) for each in value.definition.decorators)
        return merge(each for site in marks for each in argument_values(context, site))
    if type(value) is not Foreign:
        return ()
    if containers.is_collection(value):
        return containers.items(evaluator, context.resolver, value)
    return merge([*(argument_values(context, value.site) if value.site else ()), (value.via,) if value.via else ()])


def _called(context: FileContext, match: RuleMatch[PageCallRule]) -> Iterator[FoundPage | Nested]:
    rule, site = match.rule, match.site
    origin, key = context.origin(site), call_key(context, site)
    if rule.starts_app:
        yield FoundPage(origin, (), components(context, _shown_within(context, site)), is_whole_app=True)
        return
    # In `createFileRoute("/a")({ component })`, the path is given to the call that made the callee.
    named = match.callee.site if match.callee.name.endswith(")") and match.callee.site else site
    shown = [context.argument(site, keyword(name)) for name in rule.components] or [
        _module(context, context.argument(site, rule.file))
    ]
    for path in paths_at(context, named, rule.path):
        path = (dotted_path(plain(path)),) if rule.dotted else path
        for values, suffix in zip(shown, chain(rule.suffixes, repeat("")), strict=False):
            handlers = components(context, values)
            guards = tuple(names_of(context.evaluator.members.of_all(values, "default")) if rule.is_layout else ())
            yield FoundPage(origin, None if rule.is_layout else (*path, suffix), handlers, key, guards)
    record_rule = context.rules.joined(PageRecordRule)
    given = [
        context.argument(site, rule.children),
        context.evaluator.calls.argument(site, len(site.call.arguments) - 1),
    ]
    for child in _pages_in(context, record_rule, merge(given)) if rule.children != NO_ARGUMENT else ():
        yield Nested(origin, key, child)


def _module(context: FileContext, given: Values) -> Values:
    """The module that a string names by its path from some folder above this file, with or without its suffix."""
    names = (name for each in context.texts.of(given) if _FILE_PATH.fullmatch(name := plain(each)))
    stems = (normpath(join(home, name)) for name in names for home in (*folders_of(context.file.path), ""))
    files = (context.evaluator.project.file(stem + ending) for stem in stems for ending in _ENDINGS)
    return next(((Module(file),) for file in files if file and is_module(file)), ())


def _shown_within(context: FileContext, site: Site) -> Values:
    """What a call such as `render(<Theme><App /></Theme>)` shows: the last of the project's components in it."""
    lines, owner = range(site.call.start_line, site.call.end_line + 1), site.call.owner
    inner = (each for each in context.every_call() if each[0].call.start_line in lines and each[0].call.owner == owner)
    shown = [callees for each, callees in inner if each.call.name[:1].isupper() and components(context, callees)]
    return shown[-1] if shown else context.evaluator.calls.argument(site, 0)
