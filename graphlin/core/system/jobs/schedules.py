"""Puts a job's schedule into words, from a cron expression, an interval or a library's object for either."""

import re

from graphlin.core.facts.expressions import Attribute, Items, Number, Record, Result
from graphlin.core.link.calls import passed_at
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values, trail
from graphlin.core.system.call_values import labelled_arguments
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.jobs.rules import JobNames
from graphlin.core.system.packs.rules import ArgumentPlace, matches
from graphlin.core.system.strings import PartialString, PartialStrings, plain

PERIODIC: PartialStrings = (("periodic",),)
"""The schedule of a job whose times cannot be read from the source."""
_CRON = re.compile(
    r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every \w+)"
    r"|(?=.*[*?])[\d*/,-]+ +[\d*/,-]+( +[\w*/,?#-]+){3,5}"
)
_CONSTANT = re.compile(r"\w+\.[A-Z]\w*$")
_CALLED = re.compile(r"\b((?:[A-Z]\w*\.)?\w+)\(\)$")
_DEPTH = 3
"""Calls and records within a schedule are described to this depth."""


def is_cron(string: PartialString) -> bool:
    return _CRON.fullmatch(plain(string)) is not None


def cron_in(context: FileContext, values: Values) -> PartialStrings:
    """The cron expressions among some values."""
    return tuple(filter(is_cron, context.texts.of(values)))


def described(context: FileContext, values: Values, unit: str = "", depth: int = 0) -> PartialStrings:
    """The schedules that values may be, such as `0 3 * * *`, `every 30 s` or `timedelta(hours=1)`."""
    if depth > _DEPTH:
        return ()
    found = context.texts.of(values) or tuple(
        each for value in values for each in _described(context, value, depth + 1)
    )
    is_number = unit and any(type(each) is Literal and type(each.expression) is Number for each in values)
    return tuple(("every ", *each, f" {unit}") for each in found) if is_number else found


def _described(context: FileContext, value: Value, depth: int) -> PartialStrings:
    if type(value) is Literal and type(value.expression) is Items:
        return described(context, context.texts.items(value), depth=depth)
    if type(value) is Literal and type(value.expression) is Record:
        keys = (key for key in value.expression.keys if key in context.rules.joined(JobNames).schedule_keys)
        return options(context, {key: fields_of(context, (value,), key) for key in keys if key}, depth)
    if type(value) is not Foreign or value.name.startswith("<") or (value.site and not value.via):
        return ()
    if value.site is None:
        return ((found[0],),) if (found := _CONSTANT.search(value.name)) and "()" not in value.name else ()
    if crons := cron_in(context, context.evaluator.calls.argument(value.site, 0)):
        return crons
    given = _arguments(context, value.site, depth)
    if given is None or (not given and not value.site.call.name[:1].isupper()):
        return ()
    called = _CALLED.search(value.name)
    if called and matches(called[1].lower(), context.rules.joined(JobNames).schedule_calls):
        return ((f"{called[1]}(", *given, ")"),)
    return (given,) if depth > 1 and plain(given).isdigit() else ()  # As in `minutes=int("5")`.


def _arguments(context: FileContext, site: Site, depth: int) -> PartialString | None:
    """A call's arguments as they would be written, or None unless each has one known value."""
    given = labelled_arguments(context, site)
    found = [(f"{key}=" if key else "", described(context, values, depth=depth)) for key, values in given]
    if any(len(strings) != 1 for _, strings in found):
        return None
    return tuple(part for label, strings in found for part in (", ", label, *strings[0]))[1:]


def options(context: FileContext, given: dict[str, Values], depth: int = 0) -> PartialStrings:
    """The schedule that named options make, such as `hour=3 minute=30`. A cron expression stands by itself."""
    found = {key: strings for key, values in given.items() if (strings := described(context, values, depth=depth))}
    if crons := tuple(each for key, strings in found.items() for each in strings if key == "cron" or is_cron(each)):
        return crons
    return (tuple(part for key, each in found.items() for part in (" ", f"{key}=", *each[0]))[1:],) if found else ()


def parsed_cron(context: FileContext, site: Site, place: ArgumentPlace) -> PartialStrings:
    """The cron expression that an argument such as `"@daily".parse().unwrap()` starts from."""
    written = passed_at(site, place.position, None)
    while type(written) is Result and type(callee := site.file.calls[written.call].callee) is Attribute:
        written = callee.base
    return cron_in(context, context.evaluator.evaluate(site.file, written, site.frame))


def chained(context: FileContext, callee: Foreign) -> PartialStrings:
    """The schedule that the calls before a callee spell, as in `every(10).minutes.do`."""
    words: list[PartialString] = []
    for step in trail(callee.via):
        if type(step) is not Foreign:
            break
        word = step.name.removesuffix("()").rpartition(".")[2]
        if step.site is not None:
            if (given := _arguments(context, step.site, 1)) is None:
                break
            words.append((" ", *given) if given else ())
        else:
            words.append((" ", word.lower()))
            if word.lower().startswith(("every", "cron")):
                return (tuple(part for each in reversed(words) for part in each)[1:],)
    return ()
