"""Finds the classes that are jobs by what they extend or implement: a library's type, or one named like a job's."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.link.values import Class, Foreign, Function
from graphlin.core.system.definitions import class_or_self, derived_classes, ids_of
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.jobs.findings import JobMention, JobRole, mention
from graphlin.core.system.jobs.handlers import JobCode, overrides, work_methods
from graphlin.core.system.jobs.rules import JobClass, JobNames
from graphlin.core.system.packs.rules import matches


def find_job_classes(context: FileContext) -> Iterator[JobMention]:
    for cls in derived_classes(context):
        yield from _of_class(context, cls)


def _of_class(context: FileContext, cls: Class) -> Iterator[JobMention]:
    names, ancestors = context.rules.joined(JobNames), context.evaluator.members.lineage(cls)[1:]
    foreign = [each for each in ancestors if type(each) is Foreign]
    known = [(rule, base) for base in foreign for rule in context.rules.all(JobClass) if matches(base.name, rule.bases)]
    own = [each for each in ancestors if type(each) is Class and matches(each.definition.name, names.own_bases)]
    bases: list[Class | Foreign] = [base for _, base in known] or [*own]
    messages = [each for base in bases for given in base.arguments for each in given if type(each) is Class]
    methods = work_methods(context, cls) if bases else []
    by_message = [(method, each) for method in methods for each in messages if _takes(context, method, each)]
    role = JobRole.REGISTERS if known else JobRole.SUGGESTS
    # With no library to say otherwise, a job is taken to run in the workers.
    in_worker = all(rule.in_worker for rule, _ in known)
    if by_message and (by_message[1:] or matches(cls.definition.name, names.hosts_of_jobs)):
        for method, message in by_message:
            job = mention(context.origin_of(cls.index), role, JobCode.of(method))
            yield replace(job, names=((message.definition.name,),), messages=ids_of([message]), in_worker=in_worker)
    elif methods:
        method = methods[0]
        job = mention(context.origin_of(cls.index), role, JobCode((method, *overrides(context, cls, method)), cls))
        subjects = (*ids_of([cls]), *(job.handlers if method.definition.parent == cls.index else ()))
        yield replace(job, subjects=subjects, messages=ids_of(messages), in_worker=in_worker)


def _takes(context: FileContext, method: Function, message: Class) -> bool:
    """Whether a method's first parameter is a message, or a library's envelope for it such as `ConsumeContext<T>`."""
    for parameter in method.definition.parameters[:1]:
        for given in context.evaluator.evaluate(method.file, parameter.declared):
            held = [each for values in given.arguments for each in values] if type(given) is Foreign else [given]
            if message in (class_or_self(each) for each in held):
                return True
    return False
