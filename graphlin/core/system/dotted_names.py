"""Finds the code that a string such as `"shop.tasks.purge"` names, in a language that imports by such strings."""

import re

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.manifests import module_key
from graphlin.core.link import containers
from graphlin.core.link.values import Function, Module
from graphlin.core.system.file_context import FileContext

_DOTTED = re.compile(r"([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)[.:]([A-Za-z_]\w*)")


def is_module_named(path: str, dotted: str) -> bool:
    """Whether a file may be the module that a string such as `"blog.urls"` names."""
    return f"/{path}".removesuffix(".py").removesuffix("/__init__").endswith(f"/{dotted.replace('.', '/')}")


def module_named(context: FileContext, dotted: str) -> FileFacts | None:
    """Find the module that a string such as `"blog.urls"` names, preferring one near the file being linked."""
    project, last = context.evaluator.project, dotted.rpartition(".")[2]
    stems = (f"{home}/{last}".lstrip("/") for home in project.lookup(module_key(last)))
    paths = (stem + end for stem in stems for end in (".py", "/__init__.py"))
    found = [file for path in paths if is_module_named(path, dotted) and (file := project.file(path))]
    top = context.file.path.partition("/")[0]
    return min(found, key=lambda file: (file.path.partition("/")[0] != top, len(file.path)), default=None)


def named_functions(context: FileContext, text: str) -> list[Function]:
    """The function that a string such as `"shop.tasks.purge"` names."""
    if not (dotted := _DOTTED.fullmatch(text)) or not (file := module_named(context, dotted[1])):
        return []
    with containers.unnamed_reads(context.evaluator, dotted[2]):
        return [each for each in context.evaluator.members.of(Module(file), dotted[2]) if type(each) is Function]
