"""Reads what a registration is given: its name, its handler and its records."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Attribute, Expression, Record, Result
from graphlin.core.facts.file import Definition, FileFacts
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.reach import arguments_of, inner_site
from graphlin.core.link.values import (
    Class,
    Foreign,
    Frame,
    Function,
    Instance,
    Literal,
    Site,
    Value,
    Values,
    merge,
    trail,
)
from graphlin.core.system.call_values import making_calls
from graphlin.core.system.definitions import class_member
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, call_before
from graphlin.core.system.guards import Guards, guards_named, written_name
from graphlin.core.system.packs.rules import UNTYPED, ArgumentPlace, R, RuleTable, keyword, matches
from graphlin.core.system.routes.handlers import Handler, unwrapped
from graphlin.core.system.rpc.rules import CLASS, NAME, ROOT, RpcNameRule, RpcNaming, RpcRootRule, RpcWords
from graphlin.core.system.strings import MAX_NAME, is_known, shown


def names_in(context: FileContext, values: Values) -> list[str]:
    """The names that values hold as text, or carry from a call such as `NewTool("add")`."""
    pending = [values]
    for held in pending:
        if texts := context.texts.of(held):
            return [name for name in map(shown, texts) if is_known(name) and len(name) <= MAX_NAME]
        carried = (context.argument(each.site, each.rule.name) for each in context.made_along(held, RpcNameRule))
        pending += [each for each in carried if each not in pending]
    return []


def root_of(context: FileContext, owner: str) -> str:
    """The GraphQL root type that a class or type of this name stands for, if any."""
    return next((each.name for each in context.rules.all(RpcRootRule) if matches(owner, each.classes)), "")


def full_name(context: FileContext, rule: RpcNaming, name: str, owner: str = "") -> str | None:
    """Fill in a rule's template. There is no name if it needs a root type, and the class `owner` stands for none."""
    root = root_of(context, owner)
    if ROOT in rule.template and not root:
        return None
    return rule.template.replace(ROOT, root).replace(CLASS, owner).replace(NAME, name)


def owner_given(context: FileContext, site: Site, callees: Values, place: ArgumentPlace) -> str:
    """The type that a call, or one that led to it, names at a place: as text, as a constant or as a class."""
    earlier = making_calls(step for each in callees for step in trail(each))
    for values in (context.argument(each, place) for each in (site, *earlier)):
        written = (each.name for each in values if type(each) is Foreign)
        classes = (each.definition.name for each in values if type(each) is Class)
        if found := next(iter((*names_in(context, values), *written, *classes)), None):
            return found.rpartition(".")[2]
    return ""


def handlers_in(context: FileContext, values: Values) -> list[Handler]:
    """The functions that values stand for, or hold in a field such as `resolve`."""
    words, found = context.rules.joined(RpcWords), list[Handler]()
    for value in values:
        *_, start = trail(value)
        inner: Values = ()
        if type(value) is Foreign and type(start) is Class:  # As in `CreateUser.Field()`.
            methods = (class_member(context, start, name) for name in words.handler_methods)
            inner = next(filter(None, methods), ())
        elif type(value) is Foreign and value.site:
            inner = merge(context.argument(value.site, keyword(name)) for name in words.handler_fields)
        elif type(value) is Literal or type(value) is Instance:
            inner = merge(member(context, value, name) for name in words.handler_fields)
        found += [each for each in unwrapped(context, inner or (value,)) if type(each) is Function]
    return found


def member(context: FileContext, value: Value, name: str) -> Values:
    """A field of a record or a member of one of the project's objects."""
    if type(value) is Literal:
        return containers.field(context.evaluator, value, name) or ()
    return context.evaluator.members.of(value, name) if type(value) is Instance else ()


def evaluated(context: FileContext, file: FileFacts, written: Expression | None, frame: Frame | None) -> Values:
    """An expression's values. A call whose result is unknown stands for itself, since it may be given the handler."""
    values = context.evaluator.evaluate(file, written, frame)
    if values or type(written) is not Result:
        return values
    return (Foreign(UNTYPED, None, Site(file, file.calls[written.call], frame)),)


def arguments_last_first(context: FileContext, site: Site) -> list[Values]:
    """The values of each argument of a call, the last first, since that is where a handler mostly is."""
    return [evaluated(context, site.file, each, site.frame) for each in reversed(arguments_of(site.call))]


def entries(context: FileContext, values: Values) -> Iterator[tuple[str, Values]]:
    """Each field of the records among the values, with those that are spread into them."""
    pending, seen = list(values), set(values)
    for record in pending:
        if type(record) is Literal and type(written := record.expression) is Record:
            evaluate = context.evaluator.evaluate
            for key, value in zip(written.keys, written.values, strict=True):
                if key and not key.startswith("<"):
                    yield key, evaluated(context, record.file, value, record.frame)
            spread = merge(evaluate(record.file, base, record.frame) for base in written.bases)
            pending += [each for each in spread if each not in seen]
            seen.update(spread)


def matches_and_wrapped(context: FileContext, table: RuleTable[R]) -> Iterator[tuple[Site, RuleMatch[R]]]:
    """Find a table's calls, both in the file and in the functions that it passes something to, with the file's call."""
    yield from ((each.site, each) for each in context.matches(table))
    evaluator, file, names = context.evaluator, context.file, table.by_name
    for site in context.helpers("|".join(context.rules.joined(RpcWords).wrappers)) if names else ():
        yield from ((site, each) for each in context.matches_within(site, context.callees(site), table))
    # Following every call that far would be slow, so the others are followed one step.
    inner_calls: dict[Definition, list[int]] = {}
    for index in (at for each in context.outline.functions.values() for at in each) if names else ():
        call = file.calls[index]
        if (
            not (call.arguments or call.keywords)
            or type(function := context.callees(Site(file, call))[0]) is not Function
        ):
            continue
        if (inner := inner_calls.get(definition := function.definition)) is None:
            parameters, calls = evaluator.project.flows(function.file, definition), function.file.calls
            reached = (at for each in parameters for at in each.called_in + each.passed_in if calls[at].name in names)
            inner = inner_calls[definition] = [*dict.fromkeys(reached)]
        for site in context.sites([index]) if inner else ():
            for found in (inner_site(evaluator, function, evaluator.calls.frame(function, site), at) for at in inner):
                for callee in evaluator.calls.callees(found):
                    if type(callee) is Foreign and (rule := table.match(callee.name)):
                        yield site, RuleMatch(rule, found, (callee,))


def origin_of(context: FileContext, handler: Handler) -> Origin:
    """Cite the first line of a handler, in whatever file it is."""
    file, line = handler.file, handler.definition.start_line
    return Origin(file.path, code_id(file, handler.index), (context.cite(file, line, line),))


def chain_guards(context: FileContext, site: Site, values: Values) -> Guards:
    """The middleware along a chain such as `base.use(auth).query(…)`. The base stands for any that has no name."""
    adding, first = context.rules.joined(RpcWords).middleware, site.call
    while earlier := call_before(site.file, first):
        first = earlier
    base = written_name(site.file, first.callee.base if type(first.callee) is Attribute else first.callee)
    steps = making_calls(trail(values[0])) if values else []
    added = [guards_named(context, each, each.call.arguments[:1]) for each in steps[::-1] if each.call.name in adding]
    return (*([] if all(added) else [base]), *(name for names in added for name in names))
