"""Works out the whole paths of a service's routes, from the mounts, prefixes and versions that its files declare."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from graphlin.core.limits import Limit
from graphlin.core.system.parts import Part
from graphlin.core.system.routes.conventions import conventional_path
from graphlin.core.system.routes.findings import (
    ANY,
    NO_PREFIX,
    ChangedPrefix,
    FoundRoute,
    Mount,
    PathVersioning,
    RouteConvention,
    Router,
)
from graphlin.core.system.routes.paths import is_covered, join_path
from graphlin.core.system.routes.rules import ApplicationRule, GlobalPrefixRule, VersionRule
from graphlin.core.system.strings import HOLE, PartialString, SettingRef, plain
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Evidence

MOUNTINGS = Limit(200, "places at which one router is mounted")
NESTING = Limit(100, "routers mounted one below another")


Setup = Mount | ChangedPrefix | PathVersioning | RouteConvention


class MountChain(NamedTuple):
    """One way from an application down through nested routers, with the path prefixes collected along it."""

    prefixes: tuple[PartialString, ...]
    evidence: tuple[Evidence, ...]
    is_served: bool
    mounts: tuple[tuple[Mount, int], ...] = ()
    """Each mount on the way, with the number of prefixes that lie above its parent's routes and groups."""
    depth: int = 0
    """The same number for the last router."""


class ServicePrefixes:
    """Holds what one service's files say of prefixes, and applies it to that service's routes."""

    def __init__(self, system: SystemContext, runner: Part) -> None:
        self._system = system
        self._runner = runner
        self._mounts: dict[str, list[Mount]] = {}
        self._changed: dict[str, ChangedPrefix] = {}
        self._versioning: dict[str, PathVersioning] = {}
        self._conventions: list[RouteConvention] = []
        self._above: dict[str, list[tuple[MountChain, bool]]] = {}
        self._open: set[str] = set()
        """The routers whose chains are being worked out, which a cycle would lead back to."""

    def add(self, finding: Setup) -> None:
        if isinstance(finding, ChangedPrefix):
            self._changed[finding.router] = finding
        elif isinstance(finding, PathVersioning):
            self._versioning[finding.framework] = finding
        elif isinstance(finding, RouteConvention):
            self._conventions.append(finding)
        elif finding.child != finding.parent.key:
            self._mounts.setdefault(finding.child, []).append(finding)

    def paths(self, route: FoundRoute) -> Iterator[tuple[str, MountChain]]:
        """Each whole path at which the service answers a route, with the chain of routers that leads to it."""
        for chain, (own, cited) in product(self._chains(route.router, route.origin.path), self._own_paths(route)):
            local = [*map(self._text, chain.prefixes), own]
            local = local if route.adds_slashes else ["".join(local)]
            for prefixes, evidence in self._global(route, local):
                path = join_path([*map(self._text, prefixes), *local], route.style)
                yield path, chain._replace(evidence=(*cited, *chain.evidence, *evidence))

    def _own_paths(self, route: FoundRoute) -> Iterator[tuple[str, tuple[Evidence, ...]]]:
        """The path that a route declares, or else those that the service's conventions give it."""
        if not (route.tokens and (self._conventions or route.needs_convention)):
            yield self._text(route.path), ()
        for each in self._conventions if route.tokens else ():
            if (path := conventional_path(route, self._text(each.pattern), dict(each.defaults))) is not None:
                yield path, each.origin.evidence

    def _text(self, string: PartialString) -> str:
        return self._system.expand(string, self._runner).text

    def _chains(self, router: Router, path: str) -> tuple[MountChain, ...]:
        """List each way in which a router is mounted below an application. `path` is the file that asks."""
        alone = [(MountChain((), (), router.is_served), False)] if router.is_known else []
        mountings = self._mountings(router.key, path)
        if router.is_served and all(each.prefix == (HOLE,) for each in self._mounts.get(router.key, ())):
            # A whole application is mostly put below a prefix only if one is configured, so its own paths are kept.
            mountings = [(MountChain((), chain.evidence, is_served=False), False) for chain, _ in mountings]
        changed = self._changed.get(router.key)
        own, cited = (changed.prefixes, changed.origin.evidence) if changed else (router.own_prefixes, ())
        chains = (
            chain._replace(
                prefixes=(*chain.prefixes, *filter(plain, added)),
                evidence=(*cited, *chain.evidence),
                depth=len(chain.prefixes) + bool(plain(added[0])),
            )
            for chain, replaces in mountings or alone
            for added in product(NO_PREFIX if replaces else own, *router.prefixes)
        )
        return MOUNTINGS.cut(chains, path)

    def _mountings(self, key: str, path: str) -> list[tuple[MountChain, bool]]:
        """The chains that lead down to a router, each with whether its last mount replaces the router's own prefix."""
        if key not in self._above and key in self._mounts and NESTING.allows(len(self._open), path):
            self._open.add(key)
            found: dict[object, tuple[MountChain, bool]] = {}
            for mount in (each for each in self._mounts[key] if each.parent.key not in self._open):
                added, cited = ((mount.prefix,), mount.origin.evidence) if mount.prefix else ((), ())
                for above in self._chains(mount.parent, path):
                    chain = MountChain(
                        (*above.prefixes, *added),
                        (*cited, *above.evidence),
                        above.is_served,
                        (*above.mounts, (mount, above.depth)),
                    )
                    found.setdefault((chain.prefixes, chain.is_served, mount.replaces), (chain, mount.replaces))
            self._open.remove(key)
            self._above[key] = list(found.values())
        return self._above.get(key, [])

    def _global(
        self, route: FoundRoute, local: list[str]
    ) -> Iterator[tuple[tuple[PartialString, ...], tuple[Evidence, ...]]]:
        """What the framework puts before a route: prefixes from settings, then its global one, then a version."""
        if not (route.framework or route.versions):
            yield (), ()
            return
        rules = self._system.rules
        setups: list[ApplicationRule | GlobalPrefixRule] = [*rules.all(ApplicationRule), *rules.all(GlobalPrefixRule)]
        keys = (key for rule in setups if rule.framework == route.framework for key in rule.prefix_settings)
        settings = tuple((SettingRef(key, ("",)),) for key in keys)
        mounts, path = self._mounts.get(route.framework, ()), join_path(local, route.style)
        prefixed: list[Mount | None] = [each for each in mounts if not self._is_excluded(route.method, path, each)]
        for mount, version in product(prefixed or [None], self._versions(route)):
            evidence = mount.origin.evidence if mount else ()
            yield (*settings, self._configured(route.framework, mount), version), evidence

    def _configured(self, framework: str, mount: Mount | None) -> PartialString:
        """The global prefix that the code gives, or that a setting gives in its place."""
        prefix = mount.prefix if mount else ()
        for rule in (each for each in self._system.rules.all(GlobalPrefixRule) if each.framework == framework):
            for key in (*(() if mount else rule.default_settings), *rule.overriding_settings):
                prefix = (SettingRef(key, prefix or ("",)),)
        return prefix

    def _is_excluded(self, method: str, path: str, mount: Mount) -> bool:
        return any(verb in (method, ANY) and is_covered(path, self._text(each)) for verb, each in mount.excluded)

    def _versions(self, route: FoundRoute) -> list[PartialString]:
        if versioning := self._versioning.get(route.framework):
            prefix, versions = versioning.prefix, route.versions or versioning.defaults
        else:
            needs_enabling = any(rule.default_for == route.framework for rule in self._system.rules.all(VersionRule))
            prefix, versions = ("v",), () if needs_enabling else route.versions
        return [(*prefix, *version) if version else () for version in versions or NO_PREFIX]
