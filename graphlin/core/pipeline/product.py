"""Finds the files that are named like tests or examples, but that the product imports, mounts or deploys."""

import re
from collections.abc import Mapping
from posixpath import dirname

from graphlin.core.facts.file import LIKELY_KINDS, FileFacts, FileKind
from graphlin.core.pipeline.linking import LinkedFile
from graphlin.core.system.deployment.descriptions import describe
from graphlin.core.system.packs.rules import RuleSet

_TOOLING = re.compile(
    r"(?<![a-z])((test|mock|fake|spec|fixture|example|sample|seed)(s|ing|utils?|helpers?)?|e2e|bench(es|marks?)?"
    r"|storybook|jest|vitest|playwright|cypress|karma|runtests)(?![a-z])|Tests?\.|(^|/)(scripts?|tools)/|\.config\.\w+$"
)
"""Code that helps to develop the product, such as `playwright.config.ts`. That it imports a test proves nothing."""


def used_by_product(files: Mapping[str, FileFacts], results: Mapping[str, LinkedFile], rules: RuleSet) -> set[str]:
    """List the files that only their names set apart from the product, and that the product is seen to use."""
    doubtful: dict[str, list[str]] = {}
    """By the id under which other files load them."""
    for path, result in results.items():
        if result.kind in LIKELY_KINDS:
            doubtful[f"module:{path}"] = [path]
            doubtful.setdefault(f"folder:{path.rpartition('/')[0]}", []).append(path)
    ids = doubtful.keys()
    users = [
        result
        for path, result in (results.items() if doubtful else ())
        if result.kind is FileKind.PRODUCT and not ids.isdisjoint(result.loads())
        if files[path].kind is not FileKind.PRODUCT or not _TOOLING.search(path)
    ]
    used = _deployed(files, results, rules)
    users += map(results.__getitem__, used)
    for user in users:
        for path in (path for id in ids & user.loads() for path in doubtful[id] if path not in used):
            used.add(path)
            users.append(results[path])
    return used


def _deployed(files: Mapping[str, FileFacts], results: Mapping[str, LinkedFile], rules: RuleSet) -> set[str]:
    """List the files of a folder such as `services/fixtures`, if the product's deployment builds a service from it."""
    examples = [path for path, result in results.items() if result.kind is FileKind.LIKELY_EXAMPLE]
    if not any(path.endswith("/Dockerfile") for path in examples):
        return set()
    configuration = [file for _, file in sorted(files.items()) if file.settings and file.kind is FileKind.PRODUCT]
    builds = [unit.build for group in describe(configuration, rules) for unit in group if not unit.optional]
    built = {build.dockerfile or f"{build.context}/Dockerfile" for build in builds if build}
    folders = tuple(f"{dirname(path)}/" for path in examples if path in built)
    return {path for path in examples if path.startswith(folders)}
