"""Reads Kubernetes manifests, kustomizations and Skaffold's list of what is built from where."""

import re

from msgspec import Struct

from graphlin.core.facts.readers import Malformed, Reader, ReaderResult
from graphlin.core.system.deployment.compose import YAML_FILE
from graphlin.core.system.deployment.documents import YamlNode, read_documents, setting_value
from graphlin.core.system.deployment.units import Environment, Unit, beside, operands
from graphlin.core.system.strings import is_name
from graphlin.core.system.technologies import image_name

INGRESS = "ingress"
"""The name of the part that stands for the cluster's own proxy. It is tentative, as the project only gives it rules."""
_REFERENCE = re.compile(r"\$\((\w+)\)")
_WORKLOAD = re.compile("Deployment|(Stateful|Daemon|Replica)Set|ReplicationController|Rollout|(Cron)?Job|Pod")


class Workload(Struct, frozen=True):
    """A Deployment, Job or the like, described by its main container."""

    unit: Unit
    namespace: str
    labels: dict[str, str]
    whole_maps: list[str]
    """The ConfigMaps whose entries all become its variables."""
    keys: dict[str, tuple[str, str]]
    """The ConfigMap and the key from which each other variable takes its value."""


class KubernetesFile(Struct):
    workloads: list[Workload] = []
    services: list[tuple[str, dict[str, str]]] = []
    """Each Service's name and selector."""
    backends: list[tuple[str, int]] = []
    """The Services to which an Ingress or an HTTPRoute sends requests, each with its line."""
    maps: dict[str, Environment] = {}
    built: dict[str, str] = {}
    """The folder from which Skaffold builds each image."""
    is_component: bool = False
    """Whether it is a Kustomize component, which makes its folder opt-in."""


def _read(path: str, text: str) -> ReaderResult[KubernetesFile] | None:
    if "apiVersion" not in text or "kind" not in text:
        return None
    if "{{" in text and "templates/" in path:
        raise Malformed("templated YAML", None)
    found = KubernetesFile()
    for document in (each for listed in read_documents(text) for each in listed["items"].items or [listed]):
        kind, name = document["kind"].text, document["metadata"]["name"].text
        if "{{" in name:
            raise Malformed("templated YAML", None)
        if _WORKLOAD.fullmatch(kind) and name:
            found.workloads += _workloads(name, document)
        elif kind == "Service" and name:
            found.services.append((name, _labels(document["spec"]["selector"])))
        elif kind in ("Ingress", "HTTPRoute"):
            found.backends += [(each.text, each.line) for each in _backends(document["spec"]) if each.text]
        elif kind == "ConfigMap":
            entries = document["data"].entries.items()
            found.maps[name] = {key: (setting_value(item.text), item.line) for key, item in entries}
        elif kind == "Component":
            found.is_component = True
        for artifact in document["build"]["artifacts"].items if kind == "Config" else ():
            found.built[image_name(artifact["image"].text)] = beside(path, artifact["context"].text)
    return ReaderResult(found) if found != KubernetesFile() else None


def _backends(spec: YamlNode) -> list[YamlNode]:
    rules = spec["rules"].items
    backends = [path["backend"] for rule in rules for path in rule["http"]["paths"].items] + [spec["defaultBackend"]]
    named = [name for each in backends for name in (each["service"]["name"], each["serviceName"])]
    return named + [each["name"] for rule in rules for each in rule["backendRefs"].items]


def _workloads(name: str, document: YamlNode) -> list[Workload]:
    job = document["spec"]["jobTemplate"]
    template = (job if job.entries else document)["spec"]["template"]
    pod = template if template.entries else document
    containers = pod["spec"]["containers"].items
    if not containers:
        return []
    main = next((each for each in containers if each["name"].text == name), containers[0])
    variables = main["env"].items
    given = {each["name"].text: each["value"] for each in variables if each["value"].text}
    unit = Unit(
        name,
        (document.line, document["metadata"]["name"].line),
        image=image if is_name(image := image_name(main["image"].text)) else "",
        command=operands(f"{main['command'].words} {main['args'].words}"),
        environment={
            variable: (setting_value(_REFERENCE.sub(r"${\1}", item.text)), item.line)
            for variable, item in given.items()
        },
        optional=document["kind"].text == "Job",
        has_hidden_settings=any(each["secretRef"].entries for each in main["envFrom"].items)
        or any(each["valueFrom"]["secretKeyRef"].entries for each in variables),
    )
    references = {each["name"].text: each["valueFrom"]["configMapKeyRef"] for each in variables}
    keys = {variable: (to["name"].text, to["key"].text) for variable, to in references.items() if to.entries}
    whole_maps = [each["configMapRef"]["name"].text for each in main["envFrom"].items]
    namespace = document["metadata"]["namespace"].text
    return [Workload(unit, namespace, _labels(pod["metadata"]["labels"]), whole_maps, keys)]


def _labels(mapping: YamlNode) -> dict[str, str]:
    return {key: item.text for key, item in mapping.entries.items()}


KUBERNETES = Reader("kubernetes", YAML_FILE, _read, shape=KubernetesFile)
