"""Finds the functions that do a job's work, behind wrappers, objects, closures and dotted names."""

import re
from typing import NamedTuple

from graphlin.core.facts.expressions import MODULE, Attribute, Name, Record, Result
from graphlin.core.facts.file import Call, CallKind, Trait
from graphlin.core.limits import Limit
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import (
    Class,
    Foreign,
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
from graphlin.core.system.definitions import own_lineage, short_name
from graphlin.core.system.dotted_names import named_functions
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.jobs.rules import JobNames
from graphlin.core.system.messaging.indirect import forwarded
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.strings import plain

LAYERS = Limit(12, "wrappers and objects around one job's handler")
_BASE = re.compile(r"(Base|Abstract)[A-Z]")
_HIDDEN = Trait.PRIVATE | Trait.CONSTRUCTOR
_MAX_DELEGATES = 3
"""A closure that calls more of the project's functions than this is taken to do the work itself."""
_SHORT_CLOSURE = 15
"""A closure of more lines is named after the function around it, and not after the one that it calls."""


class JobCode(NamedTuple):
    """The code of one job."""

    handlers: tuple[Function, ...]
    subject: Function | Class
    """What the job is known by: its function, or the class whose method that is."""

    @classmethod
    def of(cls, function: Function) -> "JobCode":
        """The code of a job that is just this function."""
        return cls((function,), function)


def code_in(context: FileContext, value: Value, depth: int = 0) -> list[JobCode]:
    """The jobs' code that a value stands for. It is nothing for a wrapper whose own argument is not known."""
    if not LAYERS.allows(depth):
        return []
    inner: Values = ()
    if type(value) is Function:
        wrapped = forwarded(context, value)
        if not wrapped:
            return [_of_function(context, value)]
        parameter = context.evaluator.calls.parameter
        inner = tuple(each for outer, at in wrapped for each in parameter(value.file, outer, at, value.closure))
    elif isinstance(value, Class | Instance):
        cls = value.cls if isinstance(value, Instance) else value
        return [JobCode((method,), cls) for method in work_methods(context, cls)[:1]]
    elif type(value) is Literal and type(value.expression) is Record:
        names = context.rules.joined(JobNames)
        keys = (key for key in (*names.handler_keys, *names.methods) if key in value.expression.keys)
        inner = next(filter(None, (fields_of(context, (value,), key) for key in keys)), ())
    elif type(value) is Literal:
        inner = tuple(each for text in context.texts.of((value,)) for each in named_functions(context, plain(text)))
    elif type(value) is Foreign and value.site is not None:
        *_, start = trail(value)
        if type(start) is not Function:  # A library's adapter, such as `cron.FuncJob(purge)`.
            return [code for _, code in last_code(context, value.site, depth + 1)]
        inner = (start,)  # As in `purge.s()`.
    return [code for each in inner for code in code_in(context, each, depth + 1)]


def last_code(context: FileContext, site: Site, depth: int = 0) -> list[tuple[int, JobCode]]:
    """The code in the last of a call's arguments that has any, each with the position of its value there."""
    for written in reversed(arguments_of(site.call)):
        values = context.evaluator.evaluate(site.file, written, site.frame)
        held = [(at, each) for at, each in enumerate(values) if not _is_text(each)]
        if found := [(at, code) for at, each in held for code in code_in(context, each, depth)]:
            if type(written) is Result and all(_is_wrapper_object(context, code) for _, code in found):
                return last_code(context, Site(site.file, site.file.calls[written.call], site.frame), depth) or found
            return found
    return []


def _is_wrapper_object(context: FileContext, code: JobCode) -> bool:
    """Whether a job is an object whose work method calls another of the same name, as one that takes a lock does."""
    method = code.handlers[0]
    calls = context.evaluator.project.body(method.file, method.definition)
    return type(code.subject) is Class and any(call.name == short_name(method) for call in calls)


def _is_text(value: Value) -> bool:
    return type(value) is Literal and type(value.expression) is not Record


def work_methods(context: FileContext, cls: Class) -> list[Function]:
    """The method that does the work of a job's class, such as `run`, with its overloads. The nearest class decides."""
    members = context.evaluator.members
    if cls.definition.traits & (Trait.ABSTRACT | Trait.INTERFACE) or _BASE.match(cls.definition.name):
        return []
    for ancestor in own_lineage(context, cls):
        for name in context.rules.joined(JobNames).methods:
            values = members.declared((ancestor,), name, Instance(cls)) or ()
            if found := [each for each in values if type(each) is Function]:
                # An inherited method that calls nothing only stands in for those of subclasses.
                is_real = ancestor == cls or context.evaluator.project.body(found[0].file, found[0].definition)
                return found if is_real else []
    return []


def overrides(context: FileContext, cls: Class, method: Function) -> list[Function]:
    """Where a class inherits its work method, find those of its own methods that this calls."""
    if (method.file, method.definition.parent) == (cls.file, cls.index):
        return []
    called = dict.fromkeys(call.name for call in context.evaluator.project.body(method.file, method.definition))
    own = (context.evaluator.members.own(cls, name, Instance(cls)) or () for name in called)
    return [each for each in merge(own) if type(each) is Function]


def members_of(context: FileContext, values: Values) -> list[tuple[str, Value]]:
    """The handlers in a table, list, module or object that holds several, each with its key if it has one."""
    evaluator, found = context.evaluator, list[tuple[str, Value]]()
    for value in values:
        if type(value) is Literal and type(value.expression) is not Record:
            found += [("", each) for each in context.texts.items(value)]
        elif type(value) is Literal and type(value.expression) is Record:
            keys = filter(None, value.expression.keys)
            found += [(key, each) for key in keys for each in fields_of(context, (value,), key)]
        elif isinstance(value, Module | Instance):
            names = (
                evaluator.project.whole(value.file).exports
                if isinstance(value, Module)
                else evaluator.project.members(value.cls.file, value.cls.definition)
            )
            nearest = (each for name in names for each in evaluator.members.of(value, name)[:1])
            found += [("", each) for each in nearest if type(each) is Function and not each.definition.traits & _HIDDEN]
        else:
            found.append(("", value))
    return found


def _of_function(context: FileContext, function: Function) -> JobCode:
    """A function's code as a job. A short closure such as `() => purge(db)` brings in the functions that it calls."""
    definition = function.definition
    if definition.passed_to is None or not definition.traits & Trait.ANONYMOUS:
        return JobCode(implemented(context, function), function)
    calls = context.evaluator.project.body(function.file, definition)
    body = [each for each in calls if each.kind == CallKind.PLAIN]
    if not (handlers := tuple(delegates_of(context, function, body))):
        return JobCode.of(function)
    is_long = definition.parent != MODULE and definition.end_line - definition.start_line > _SHORT_CLOSURE
    subject = function if handlers[1:] or is_long else handlers[0]
    return JobCode(handlers if len(body) == 1 else (function, *handlers), subject)


def delegates_of(context: FileContext, function: Function, calls: list[Call]) -> list[Function]:
    """The project's functions to which some of a function's calls hand its work. There are none if there are many."""
    file, ignored = function.file, context.rules.joined(JobNames).not_handlers
    called = {
        call: callee
        for call in calls
        for callee in _on_parameter(context, function, call)
        or context.evaluator.calls.callees(Site(file, call, function.closure))
        if type(callee) is Function and not matches(call.name.lower(), ignored)
    }
    feeding = {file.calls[each.call] for call in called for each in arguments_of(call) if type(each) is Result}
    found = dict.fromkeys(callee for call, callee in called.items() if call not in feeding)
    return [each for callee in found for each in implemented(context, callee)] if len(found) <= _MAX_DELEGATES else []


def _on_parameter(context: FileContext, closure: Function, call: Call) -> Values:
    """The method that a closure calls on its parameter, as in `Enqueue<Mailer>(m => m.Send())`."""
    file, passed_to = closure.file, closure.definition.passed_to
    base = call.callee.base if type(call.callee) is Attribute else None
    if (
        passed_to is None
        or type(base) is not Name
        or [base.name] != [each.name for each in closure.definition.parameters]
    ):
        return ()
    given = (context.evaluator.instances(file, each) for each in file.calls[passed_to].type_arguments[:1])
    return context.evaluator.members.of_all(merge(given), call.name)


def is_abstract(function: Function) -> bool:
    """Whether a function is an interface's method."""
    parent = function.definition.parent
    return parent != MODULE and bool(function.file.definitions[parent].traits & Trait.INTERFACE)


def implemented(context: FileContext, function: Function) -> tuple[Function, ...]:
    """A function or, for an interface's method, those of the classes that are known to implement it."""
    file, definition = function.file, function.definition
    if not is_abstract(function):
        return (function,)
    classes = context.evaluator.resolver(file.language).implementers(Class(file, definition.parent))
    methods = context.evaluator.members.of_all(tuple(map(Instance, classes)), definition.name.rpartition(".")[2])
    count = len(definition.parameters)
    found = (each for each in methods if type(each) is Function and len(each.definition.parameters) == count)
    return tuple(each for each in found if (each.file, each.index) != (file, function.index)) or (function,)


def code_of_definition(context: FileContext, defined: Function) -> list[JobCode]:
    """The code of a function that is marked as a job, or that of a marked class's method."""
    if defined.definition.traits & Trait.CLASS:
        return code_in(context, Class(defined.file, defined.index))
    return [JobCode(implemented(context, defined), defined)]
