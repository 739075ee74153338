"""Reads the paths and the HTTP methods that a call or an annotation is given."""

import re

from graphlin.core.facts.expressions import (
    Argument,
    Attribute,
    Expression,
    Items,
    Name,
    Record,
    Result,
    Template,
    Text,
    This,
)
from graphlin.core.facts.file import HTTP_METHODS, FileFacts
from graphlin.core.link.values import Foreign, Literal, Site, Values
from graphlin.core.system.call_values import flattened
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import ArgumentPlace
from graphlin.core.system.routes.findings import ANY, NO_PREFIX
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.rules import MethodFilterRule
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, SettingRef, plain, setting_key

UNREADABLE: PartialStrings = ((HOLE,),)
_VERB = re.compile(
    rf"(?:Http|Map|Method|add_|onRequest|on|NS)?({'|'.join(VERBS)}|del|trace|connect|all|any)(?:Mapping|Exchange|_service|_with)?",
    re.IGNORECASE,
)
_SPELLINGS = {"DEL": "DELETE", "ALL": ANY}
_BASE_PATH = re.compile(r"((base|context|root|sub|domain)path|webroot|suburl|urlbase|(url|path)prefix)$")
_ANY_METHOD = re.compile(r"[A-Z][A-Z-]{2,20}")


def is_given(context: FileContext, site: Site, wanted: ArgumentPlace) -> bool:
    """Whether a call passes something at this place, even if its value is unknown."""
    call = site.call
    if wanted.position is not None and wanted.position < len(call.arguments):
        return True
    positional = range(len(call.arguments) if wanted.keywords else 0)
    values = (each for position in positional for each in context.argument(site, ArgumentPlace(position)))
    records = (each.expression for each in values if type(each) is Literal)
    named = (name for name, value in (call.keywords or {}).items() if value is not None)
    keys = {*named, *(key for each in records if type(each) is Record for key in each.keys)}
    return not keys.isdisjoint(wanted.keywords)


def first_text(context: FileContext, site: Site, wanted: ArgumentPlace) -> str:
    """The text that a call is given at a place, or nothing."""
    return next(map(plain, context.strings(site, wanted)), "")


def paths_at(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """Read the paths or prefixes that a call is given. None gives an empty one, and an unreadable one gives `{}`."""
    if found := readable(paths_given(context, site, wanted)):
        return found
    # Options may stand where the path does, as in `@Controller({ version: "1" })`.
    is_options = any(
        type(each) is Literal and type(each.expression) is Record for each in context.argument(site, wanted)
    )
    return UNREADABLE if is_given(context, site, wanted) and not is_options else NO_PREFIX


def paths_given(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """The paths in an argument, without an unreadable base path at their start, which is empty by default."""
    call, paths = site.call, context.strings(site, wanted)
    named = (value for key, value in (call.keywords or {}).items() if key in wanted.keywords)
    written = next(iter((*named, *(() if wanted.position is None else call.arguments[wanted.position :]))), None)
    if all(plain(each[:1]) != HOLE for each in paths or UNREADABLE) or not _starts_with_base_path(site.file, written):
        return paths
    return tuple(map(_without_unknown_start, paths or UNREADABLE))


def _without_unknown_start(path: PartialString) -> PartialString:
    if plain(path[:1]) != HOLE:
        return path
    first = path[0]
    return (SettingRef(first.name, ("",), first.is_exact) if isinstance(first, SettingRef) else "", *path[1:])


def _starts_with_base_path(file: FileFacts, written: Expression | None) -> bool:
    """Whether a string starts with something named like the application's base path, and not with a parameter."""
    pending = [written]
    for each in pending:
        name, first = "", list[Expression | None]()
        if isinstance(each, Name):
            first = [file.bindings[at].value for at in each.bindings]
            name = "" if Argument in map(type, first) else each.name
        elif isinstance(each, Attribute):
            name = "" if type(each.base) is This else each.name
            first = [each.base] if type(each.base) is Items else []
        elif isinstance(each, Result):
            first = [file.calls[each.call].callee, *file.calls[each.call].arguments[:1]]
        elif isinstance(each, Items):
            first = [*each.items[:1]]
        elif isinstance(each, Template) and not each.pieces[0].strip("/"):
            first = [*each.holes[:1]]
        if _BASE_PATH.search(setting_key(name)):
            return True
        pending += [part for part in first if part not in pending]
    return False


def readable(paths: PartialStrings) -> PartialStrings:
    """Those of the paths that are wholly known, or all of them if none is."""
    return tuple(each for each in paths if HOLE not in plain(each)) or paths


def verb_of(name: str) -> str | None:
    """The HTTP method that a name such as `post`, `MapPost` or `PostMapping` stands for."""
    found = _VERB.fullmatch(name.removesuffix("()").rpartition(".")[2])
    return found and _SPELLINGS.get(found[1].upper(), found[1].upper())


def verbs_of(context: FileContext, values: Values) -> list[str]:
    """The HTTP methods that values name, as strings or as constants such as `RequestMethod.GET`."""
    values = flattened(context, values)
    texts = [part.strip() for each in values for text in context.texts.of((each,)) for part in plain(text).split(",")]
    written = (verb_of(each) or (each if _ANY_METHOD.fullmatch(each) else None) for each in texts)
    constants = (verb_of(each.name) for each in values if type(each) is Foreign)
    joined = (
        verb
        for each in values
        if (made := context.made_by(each, MethodFilterRule)) and type(method := made.callee.via) is Foreign
        for verb in (*verbs_of(context, (method.via,) if method.via else ()), *verbs_in_arguments(context, made.site))
    )  # As in `GET.or(POST)`.
    return list(dict.fromkeys(filter(None, (*written, *constants, *joined))))


def listed_verbs(context: FileContext, site: Site) -> list[str]:
    """The HTTP methods that a wrapper or decorator is given in capitals, as in `allow("GET", "POST")`."""
    written = [each for each in site.call.arguments if isinstance(each, Text | Items)]
    texts = [plain(text) for each in written for text in context.texts.of((Literal(site.file, each, site.frame),))]
    return texts if set(texts) <= set(HTTP_METHODS) else []


def verbs_in_arguments(context: FileContext, site: Site) -> list[str]:
    """The HTTP methods of a call such as `Methods("GET", "PUT")`, which takes one in each argument."""
    positions = range(len(site.call.arguments))
    return [
        verb for position in positions for verb in verbs_of(context, context.argument(site, ArgumentPlace(position)))
    ]
