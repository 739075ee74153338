"""Finds the routes of a class that extends a framework's, where its methods' names say what they answer."""

import re

from graphlin.core.facts.file import Trait
from graphlin.core.link.values import Class, Function
from graphlin.core.system.definitions import class_member, library_bases, short_name
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.routes.findings import ANY
from graphlin.core.system.routes.handlers import method_name
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.routes.rules import ControllerBaseRule
from graphlin.core.system.strings import PartialStrings, plain

_NO_ACTION = Trait.PRIVATE | Trait.PROTECTED | Trait.STATIC | Trait.CONSTRUCTOR | Trait.GETTER | Trait.ABSTRACT


def base_rule(context: FileContext, cls: Class) -> ControllerBaseRule | None:
    """The rule for the library's class that a class extends, if there is one."""
    return next(filter(None, map(context.rules.table(ControllerBaseRule).match, library_bases(context, cls))), None)


def own_prefixes(context: FileContext, cls: Class, rule: ControllerBaseRule) -> PartialStrings:
    """The paths that a class has by its attributes, its name or its file's place. With none, they are unknown."""
    if rule.folder and f"/{rule.folder}/" in f"/{cls.file.path}":
        above, _, below = f"/{cls.file.path}".rpartition(f"/{rule.folder}/")
        area = above.partition("/Areas")[2]
        return ((f"{area}/{below.partition('.')[0]}".removesuffix("/Index"),),)
    for name in rule.prefix_attributes:
        attribute, _, form = name.partition("=")
        if texts := context.texts.of(class_member(context, cls, attribute)):
            return tuple(((form or "{}").replace("{}", plain(each)),) for each in texts)
    name = short_name(cls).lower()
    return ((rule.named_prefix.replace("{}", name),),) if rule.named_prefix else ()


def verb_of_method(method: Function, rule: ControllerBaseRule) -> str:
    """The HTTP method that a controller's method answers by its name alone, or nothing if it is no handler."""
    name, traits = short_name(method), method.definition.traits
    if rule.public_actions:
        return "" if traits & _NO_ACTION or re.match(r"On(Action|Result|Exception)|Dispose$|<", name) else ANY
    forms = ((verb, method_name(rule.handlers, verb)) for verb in VERBS)
    return next((verb.upper() for verb, form in forms if rule.handlers and matches(name, (form,))), "")
