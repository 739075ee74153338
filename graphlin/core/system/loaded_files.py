"""Finds the files that a framework loads with no import, as Next.js serves `app/tests/route.ts`."""

import re
from collections.abc import Iterator
from itertools import product

from graphlin.core.facts.file import FileFacts, FileKind, Import
from graphlin.core.facts.manifests import DEPENDENCIES
from graphlin.core.facts.origin import kind_by_name
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.project import ProjectView
from graphlin.core.link.values import Module
from graphlin.core.system.packs.rules import Rule, RuleSet, matches


class LoadedFiles(Rule):
    """A rule that names the files that a framework finds by their place, so that nothing need import them."""

    folders: tuple[str, ...]
    files: tuple[str, ...] = ("*",)
    """Patterns for a path below one of the folders."""
    dependencies: tuple[str, ...] = ()
    """If there are any, the `package.json` beside the folder must have one of them."""


class LoadedModules(Rule):
    """A rule for a list of packages' names, such as Django's `INSTALLED_APPS`, whose modules a framework imports."""

    variable: str
    modules: tuple[str, ...]


def listed_modules(evaluator: Evaluator, rules: RuleSet, file: FileFacts) -> Iterator[str]:
    """Give the paths of the modules that a framework imports because this file lists their packages."""
    for rule in (each for each in rules.all(LoadedModules) if each.variable in file.exports):
        resolver, lists = evaluator.resolver(file.language), evaluator.export(file, rule.variable) or ()
        names = (containers.constant((item,)) for each in lists for item in containers.items(evaluator, resolver, each))
        # `shop.apps.ShopConfig` stands for `shop`.
        packages = {re.sub(r"\.\w+\.[A-Z]\w*$", "", name) for name in names if isinstance(name, str)}
        for package, module in product(sorted(packages), rule.modules):
            targets = resolver.targets(file, Import(f"{package}.{module}", None, 1, 1))
            yield from (target.file.path for target in targets if type(target) is Module)


def is_loaded(project: ProjectView, rules: RuleSet, path: str) -> bool:
    for rule in rules.all(LoadedFiles):
        for folder in rule.folders:
            above, found, below = f"/{path}".partition(f"/{folder}/")
            if found and matches(below, rule.files) and ".spec." not in below:
                manifest = f"{above}/package.json"[1:]
                needs = (project.row(manifest, DEPENDENCIES, each) for each in rule.dependencies)
                if kind_by_name(manifest) is FileKind.PRODUCT and (not rule.dependencies or any(needs)):
                    return True
    return False
