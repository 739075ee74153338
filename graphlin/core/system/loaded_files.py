"""Tells whether a framework loads a file because of where it lies, as Next.js serves `app/tests/route.ts`."""

from graphlin.core.facts.file import FileKind
from graphlin.core.facts.manifests import DEPENDENCIES
from graphlin.core.facts.origin import kind_by_name
from graphlin.core.link.project import ProjectView
from graphlin.core.system.packs.rules import Rule, RuleSet, matches


class LoadedFiles(Rule):
    """A rule that names the files that a framework finds by their place, so that nothing need import them."""

    folders: tuple[str, ...]
    files: tuple[str, ...] = ("*",)
    """Patterns for a path below one of the folders."""
    dependencies: tuple[str, ...] = ()
    """If there are any, the `package.json` beside the folder must have one of them."""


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
