"""Works out the HTTP method of a request. It is empty where the code does not settle it."""

import re

from graphlin.core.facts.expressions import MODULE, Argument, Expression, Name, Record
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.values import Foreign, Frame, Function, Literal, Site, trail
from graphlin.core.system.file_context import FileContext, RuleMatch, call_before
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace
from graphlin.core.system.requests.rules import HttpClientRule, RequestRule
from graphlin.core.system.routes.arguments import is_given
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.strings import plain

_VERB = re.compile(rf"(?i:(?:Http|Method)?({'|'.join(VERBS)}))(?![a-z])")


def method_of(context: FileContext, match: RuleMatch[RequestRule], has_url: bool) -> str:
    """The HTTP method that a request's arguments give, or its client's, or else its chain of calls."""
    wanted = match.rule.method
    if wanted is None:
        return _chained_method(context, match)
    if wanted.position is not None:
        is_positional = wanted.position < len(match.site.call.arguments)
        place = ArgumentPlace(wanted.position) if is_positional else wanted
        return given_method(context, match.site, place, match.rule.default_method)
    if _may_hide(context, match.site, wanted.keywords, match.rule.url.position if has_url else None):
        return ""
    sites = (match.site, *(each.site for each in context.made_along((match.callee,), HttpClientRule)))
    found = (each for each in sites if is_given(context, each, wanted) or context.argument(each, wanted))
    return given_method(context, next(found, match.site), wanted, match.rule.default_method)


def _may_hide(context: FileContext, site: Site, names: tuple[str, ...], url_at: int | None) -> bool:
    """Whether a call is passed options that cannot be read whole, so that one of these fields may be among them."""
    keywords = site.call.keywords or {}
    if "**" in keywords:
        return keywords.keys().isdisjoint(names)
    passed = (each for each in enumerate(site.call.arguments) if each[0] != url_at or type(each[1]) is Record)
    options = (each for at, each in passed if not context.strings(site, ArgumentPlace(at)))
    return any(_has_field(context, site.file, each, site.frame, names, set()) is None for each in options)


def _has_field(
    context: FileContext,
    file: FileFacts,
    written: Expression | None,
    frame: Frame | None,
    names: tuple[str, ...],
    seen: set[Literal],
) -> bool | None:
    """Whether some options are written with one of these fields. It is None if they may get one out of sight."""
    evaluator = context.evaluator
    source = file.bindings[written.bindings[0]].value if type(written) is Name and len(written.bindings) == 1 else None
    if type(source) is Argument:
        own = frame
        while own and own.definition != source.definition:
            own = own.closure
        if own is None or own.site is None:
            return None
        caller, position = own.site, source.position + own.shift
        if 0 <= position < len(caller.call.arguments):
            return _has_field(context, caller.file, caller.call.arguments[position], caller.frame, names, seen)
        written = file.definitions[source.definition].parameters[source.position].default
        if written is None:
            return False
    values = evaluator.evaluate(file, written, frame)
    answers: list[bool | None] = [False for each in values if type(each) is Function]
    for value in (each for each in values if type(each) is Literal):
        record = value.expression
        answer: bool | None = False
        if type(record) is Record and value not in seen:
            seen.add(value)
            if any(evaluator.members.stored(value.file, (value,), name) for name in names):
                return None
            inner = (_has_field(context, value.file, each, value.frame, names, seen) for each in reversed(record.bases))
            answer = any(map(record.keys.__contains__, names)) or next(
                (each for each in inner if each is not False), False
            )
        answers.append(answer)
    return None if not answers or None in answers else any(answers)


def _chained_method(context: FileContext, match: RuleMatch[RequestRule]) -> str:
    """The HTTP method that a step in a request's chain of calls gives, by its name or as `method("PUT")`."""
    site, rule = match.site, match.rule
    steps = [each.site for each in trail(match.callee) if type(each) is Foreign and each.site]
    steps = [each for each in steps if each.call.name == "method"]
    if rule.method_follows and site.call.owner != MODULE:
        body = context.evaluator.project.body(site.file, site.file.definitions[site.call.owner])
        following, call = {call_before(site.file, each): each for each in body}, site.call
        while call in following:
            call = following[call]
            steps.append(Site(site.file, call, site.frame))
    for step in steps:
        if step.call.name == "method":
            return given_method(context, step, FIRST)
        if step.call.name.lower() in VERBS:
            return step.call.name.upper()
    return named_method(match.callee) or rule.default_method


def named_method(callee: Foreign) -> str:
    """The verb that begins the nearest name in a chain of calls, as `post` does in `client.post().uri(url)`."""
    names = callee.name.split(".")[:0:-1] or [callee.name]
    return next(filter(None, map(verb_in, names)), "")


def verb_in(name: str) -> str:
    """The HTTP method with which a name such as `postJson` or `$get` begins, if any."""
    return found[1].upper() if (found := _VERB.match(name.lstrip("_$"))) else ""


def given_method(context: FileContext, site: Site, wanted: ArgumentPlace, default: str = "") -> str:
    """The HTTP method that an argument names, as text or as a constant. It is empty if there may be several."""
    default = "" if is_given(context, site, wanted) else default
    given = context.argument(site, wanted)
    constants = (each.name.rpartition(".")[2] for each in given if type(each) is Foreign)
    names = [*map(plain, context.texts.of(given)), *constants]
    return "" if len(names) > 1 else next(filter(None, map(verb_in, names)), default)
