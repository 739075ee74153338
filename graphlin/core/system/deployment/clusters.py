"""Joins each Kubernetes workload to the Services and ConfigMaps of its namespace, with Kustomize's changes."""

import re
from collections.abc import Iterator, Sequence, Set
from posixpath import commonpath, dirname
from typing import NamedTuple

from attrs import evolve

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import cite, folders_of
from graphlin.core.system.deployment.documents import setting_value
from graphlin.core.system.deployment.kubernetes import (
    KUBERNETES,
    ROLE_SUFFIX,
    ConfigMap,
    KubernetesObject,
    Kustomization,
    Workload,
)
from graphlin.core.system.deployment.units import Unit, setting_in, settings_in
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Setting
from graphlin.core.system.strings import HOLE
from graphlin.core.system.technologies import Technologies
from graphlin.model.graph import Basis

INGRESS = "ingress"
"""The name of the part that stands for the cluster's own proxy. It is tentative, as the project only gives it rules."""
_ADD_ON = re.compile(r"(^|/)(overlays|extras?|add-?ons|optional|contrib|training|tutorials?)/")
_REFERENCE = re.compile(r"(\$?)\$\(([\w.-]+)\)")


class _Kustomized(NamedTuple):
    """What the kustomizations that lead to a file do to its objects."""

    namespace: str = ""
    prefix: str = ""
    suffix: str = ""


def may_share_namespace(one: Set[str], other: Set[str]) -> bool:
    """Whether two objects may be in one namespace. The empty string is one that is chosen when they are applied."""
    return "" in one or "" in other or not one.isdisjoint(other)


def _stores_in_pod(owner: Unit, workload: Workload, stores: Technologies) -> Iterator[Unit]:
    """The stores that run beside a workload's main container, each named after both."""
    for image, line in workload.sidecars:
        if store := stores.of_image(image):
            name, evidence = f"{owner.name}-{store.name}", (cite(owner.file, line, line, Basis.CONFIGURED),)
            yield evolve(
                owner, name=name, evidence=evidence, image=image, start={}, settings=(), hosts=(name,), workload=""
            )


class Cluster:
    """The objects of all the project's Kubernetes manifests."""

    def __init__(self, configuration: Sequence[FileFacts]) -> None:
        self._files = dict(KUBERNETES.each(configuration))
        self._kustomizations = {
            dirname(file.path): it for file, data in self._files.items() if (it := data.kustomization)
        }
        self._kustomized = _kustomized(self._kustomizations)
        self._maps: dict[str, list[tuple[FileFacts, ConfigMap]]] = {}
        for file, data in reversed(self._files.items()):
            for each in data.maps:
                self._maps.setdefault(each.name, []).append((file, each))
        self._services = [(file, each) for file, data in self._files.items() for each in data.services]

    def units(self, clusters_own: tuple[str, ...], stores: Technologies) -> Iterator[Unit]:
        """List the workloads, and the ingress if there is one. Patches come before the files that they change."""
        components = {folder for folder, each in self._kustomizations.items() if each.is_component}
        patches = {path for each in self._kustomizations.values() for path in each.patches}
        for file, data in sorted(self._files.items(), key=lambda item: item[0].path not in patches):
            is_add_on = _ADD_ON.search(file.path) is not None or not components.isdisjoint(folders_of(file.path))
            if data.backends:
                targets = {
                    f"{each.name}.{namespace}.svc".removesuffix("..svc"): cite(
                        file, each.line, each.line, Basis.CONFIGURED
                    )
                    for each in data.backends
                    for namespace in sorted(self._namespaces(file, each))
                }
                first = data.backends[0].line
                yield Unit(
                    INGRESS,
                    file,
                    (cite(file, first, first, Basis.CONFIGURED),),
                    targets=targets,
                    project=file.path,
                    optional=True,
                )
            for each in data.workloads:
                is_machinery = all(matches(namespace, clusters_own) for namespace in self._namespaces(file, each))
                unit = self._unit(file, each, is_add_on or each.is_job or is_machinery)
                inner = [] if unit.runs_once or stores.of_image(unit.image) else [*_stores_in_pod(unit, each, stores)]
                yield evolve(unit, needs={store.name: store.evidence[0] for store in inner})
                yield from inner

    def _namespaces(self, file: FileFacts, described: KubernetesObject) -> frozenset[str]:
        return frozenset(each.namespace or described.namespace for each in self._changes(file))

    def _changes(self, file: FileFacts) -> Sequence[_Kustomized]:
        own = self._kustomized.get(dirname(file.path)) if self._files[file].kustomization else None
        return own or self._kustomized.get(file.path) or [_Kustomized()]

    def _unit(self, file: FileFacts, workload: Workload, optional: bool) -> Unit:
        namespaces, name = self._namespaces(file, workload), ROLE_SUFFIX.sub("", workload.name)
        selecting = [
            (holder, each)
            for holder, each in self._services
            if each.selector and each.selector.items() <= workload.labels.items()
            if may_share_namespace(namespaces, self._namespaces(holder, each))
        ]
        hosts = {
            f"{change.prefix}{each.name}{change.suffix}"
            for holder, each in selecting
            for change in (_Kustomized(), *self._changes(holder))
        }
        return Unit(
            name,
            file,
            (cite(file, *workload.lines, Basis.CONFIGURED),),
            image=workload.image,
            start=settings_in(file, workload.start),
            settings=list(self._environment(file, workload).values()),
            hosts=(*sorted(hosts), name),
            namespaces=namespaces,
            workload="" if name in hosts else workload.name,
            project=file.path,
            optional=optional,
            is_variant=optional,
            runs_once=workload.is_job,
            has_hidden_settings=workload.has_secrets,
        )

    def _environment(self, file: FileFacts, workload: Workload) -> dict[str, Setting]:
        """A container's variables. `env` overrides `envFrom`, and `$(NAME)` sees only what is set before it."""
        found: dict[str, Setting] = {}
        for source, prefix in workload.whole_maps:
            entries = self._config_map(source, file, workload).items()
            found |= {prefix + key: each._replace(name=prefix + key) for key, each in entries}
        for name, value, line, source in workload.variables:
            if not source:
                value = _REFERENCE.sub(lambda it: f"${{{it[2]}}}" if it[2] in found and not it[1] else HOLE, value)
                found[name] = setting_in(file, name, setting_value(value), line)
            else:
                held = self._config_map(source, file, workload).get(value)
                found[name] = held._replace(name=name) if held else setting_in(file, name, HOLE, line)
        return found

    def _config_map(self, name: str, user: FileFacts, workload: Workload) -> dict[str, Setting]:
        """Merge the ConfigMaps of this name that a workload may see. Those nearest to its file win."""
        namespaces = self._namespaces(user, workload)
        fitting = [
            each for each in self._maps.get(name, ()) if may_share_namespace(namespaces, self._namespaces(*each))
        ]
        fitting.sort(key=lambda each: len(commonpath([each[0].path, user.path])))
        return {key: setting for file, each in fitting for key, setting in settings_in(file, each.data).items()}


def _kustomized(kustomizations: dict[str, Kustomization]) -> dict[str, list[_Kustomized]]:
    """For each file and folder, list what every outermost kustomization that leads to it does to it."""
    listed = {path for each in kustomizations.values() for path in each.resources}
    found: dict[str, list[_Kustomized]] = {}
    for root in (folder for folder in kustomizations if folder not in listed):
        pending, seen = [(root, _Kustomized())], {root}
        for path, outer in pending:
            if own := kustomizations.get(path):
                outer = _Kustomized(
                    outer.namespace or own.namespace, outer.prefix + own.prefix, own.suffix + outer.suffix
                )
                pending += [(each, outer) for each in (*own.resources, *own.patches) if each not in seen]
                seen.update(own.resources)
            found.setdefault(path, []).append(outer)
    return found
