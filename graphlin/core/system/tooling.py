"""Finds the scripts that only build, release or maintain the product. What they use is not part of the system."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from posixpath import dirname

from graphlin.core.facts.origin import REMEMBERED_PATHS
from graphlin.core.link.file_links import FileUses
from graphlin.core.system.parts import Part

_TOOLING = re.compile(
    r"^(tools?|tooling|build|ci|dev|release|contrib|internal/tools|extras?|misc|maintenance|packaging|deploy(ment)?)/"
    r"|(^|/)(internal|pkg)/(?!(.*/)?cmd/).*/main\.go$|(^|/)(tools|\w*gen|generat(e|ors?))/(.*/)?main\.go$"
    r"|^(infra|devops|ops|playwright|bin(?=/[^/]*\.py$|/.*/.*js$))/"
    r"|^((bin|utils?)/)?(release|publish|bump|changelog|build|deploy|generate|gen[-_]|update[-_])[\w-]*\.(py|[cm]?[jt]s)$"
    r"|(^|/)(_*scripts?|hack|dev-?tools|xtask|codemods|seed(s|ers?)?|\.[\w-]+|(load|perf)[-_]?test\w*|__e2e__)/"
    r"|(^|/)(setup|noxfile|fabfile|magefile|[gG]ulpfile|Gruntfile|dangerfile|seed)\.\w+$|(^|/)build\.rs$"
    r"|(^|/)(update|generate|gen|bump)-[\w-]+\.py$"
    r"|(^|/)(vite|vitest|webpack|rollup|esbuild|tsup|jest|playwright|cypress|karma|drizzle)(\.[\w-]+)?\.config\.\w+$"
)
_NOT_TOOLING = re.compile(
    r"(^|/)(static|public|assets|wwwroot|resources|src/main|routes|pages|api/v\d|\.server|\.client|\.well-known)/"
    r"|(^|/)(app|components|features|modules)/.*(scripts?|seeds?|dev-?tools)/|/\w+/setup\.\w+$|setup\.(?!py)"
)
"""Where those names mean something else, as a web page's `static/scripts` does."""


@lru_cache(REMEMBERED_PATHS)
def is_named_like_tooling(path: str) -> bool:
    return _TOOLING.search(path) is not None and not _NOT_TOOLING.search(path)


def tooling_modules(
    parts: Sequence[Part], modules: Sequence[str], links: Mapping[str, FileUses], runners: Mapping[str, Sequence[Part]]
) -> frozenset[str]:
    """List the modules that only development runs, or that are named like tooling and that the product does not use."""
    programs = [part for part in parts if not part.for_development]
    started = {path for part in programs for path in part.entries}
    homes = tuple(f"{part.folder}/" for part in programs if is_named_like_tooling(f"{part.folder}/"))
    named = {path for path in filter(is_named_like_tooling, modules) if not (path in started or path.startswith(homes))}
    by_id: dict[str, list[str]] = {}
    for path in named:
        for id in (f"module:{path}", f"folder:{dirname(path)}"):
            by_id.setdefault(id, []).append(path)
    users = [path for path in modules if path not in named] if named else []
    for user in users:
        for id in by_id.keys() & links[user].imports if user in links else ():
            users += named.intersection(by_id[id])
            named.difference_update(by_id[id])
    return frozenset(named).union(path for path, found in runners.items() if all(it.for_development for it in found))
