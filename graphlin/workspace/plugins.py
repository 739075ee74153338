"""Commands, routes, questions and actions are the modules of a package each, so adding one edits nothing."""

import os
from importlib import import_module
from types import ModuleType

from graphlin.model.errors import UserError


def plugin_names(package: ModuleType) -> list[str]:
    # pkgutil would do this, but importing it takes a tenth of the time that `status` has.
    files = (name for folder in package.__path__ for name in os.listdir(folder))
    return sorted(name.removesuffix(".py") for name in files if name.endswith(".py") and not name.startswith("_"))


def load_plugin(package: ModuleType, name: str) -> ModuleType:
    if name not in plugin_names(package):
        raise UserError(f"There is no {name[:80]!r}; choose from {', '.join(plugin_names(package))}")
    return import_module(f"{package.__name__}.{name}")


def load_plugins(package: ModuleType) -> list[ModuleType]:
    return [load_plugin(package, name) for name in plugin_names(package)]
