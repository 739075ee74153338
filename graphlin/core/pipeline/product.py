"""Finds the files that are named like tests or examples, but that the product imports, mounts or deploys."""

import re
from collections.abc import Mapping
from functools import lru_cache
from posixpath import dirname

from graphlin.core.facts.file import LIKELY_KINDS, FileFacts, FileKind
from graphlin.core.facts.origin import REMEMBERED_PATHS, kind_by_name
from graphlin.core.pipeline.linking import LinkedFile
from graphlin.core.system.deployment.descriptions import describe
from graphlin.core.system.packs.rules import RuleSet

_TOOLING = re.compile(
    r"(?<![a-z])((test|mock|fake|spec|fixture|example|sample|seed)(s|ing|utils?|helpers?)?|e2e|bench(es|marks?)?"
    r"|storybook|jest|vitest|playwright|cypress|karma|runtests|(nox|gulp|Grunt|fab)file)(?![a-z])"
    r"|Tests?\.|(^|/)(scripts?|tools)/|\.config\.\w+$|^setup\.py$"
)
"""Code that may only help to develop the product, such as `playwright.config.ts`. It counts if the product uses it."""
_MOCKS = re.compile(r"(^|/)mocks/")
"""A product imports these to run without its servers, so that proves nothing."""


def used_by_product(files: Mapping[str, FileFacts], results: Mapping[str, LinkedFile], rules: RuleSet) -> set[str]:
    """List the files that only their names set apart from the product, and that the product is seen to use."""
    doubtful: dict[str, list[str]] = {}
    """Those files, and the tools, by the ids under which others load them."""
    sure = []
    for path, result in results.items():
        if result.kind in LIKELY_KINDS or (files[path].kind is FileKind.PRODUCT and _is_tooling(path)):
            for id in _ids(path):
                doubtful.setdefault(id, []).append(path)
        elif result.kind is FileKind.PRODUCT:
            sure.append(path)
    ids, reached = doubtful.keys(), _deployed(files, results, rules)
    users = [*reached, *(path for path in sure if not ids.isdisjoint(results[path].loads()))]
    for user in users:
        for id in ids & results[user].loads():
            takes_mocks = id in results[user].mounts or _MOCKS.search(user)
            found = [path for path in doubtful[id] if path not in reached and (takes_mocks or not _MOCKS.search(path))]
            reached.update(found)
            users += found
    return {path for path in reached if results[path].kind in LIKELY_KINDS}


@lru_cache(REMEMBERED_PATHS)
def _is_tooling(path: str) -> bool:
    return _TOOLING.search(path) is not None


@lru_cache(REMEMBERED_PATHS)
def _ids(path: str) -> tuple[str, ...]:
    """The ids by which a file is imported. Go imports a folder, which says nothing for a `mock_store.go` in it."""
    name = path.rpartition("/")[2]
    with_its_folder = path.endswith(".go") and kind_by_name(name) is FileKind.PRODUCT and not _is_tooling(name)
    return (f"folder:{dirname(path)}",) if with_its_folder else (f"module:{path}",)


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
