"""Reads Kubernetes manifests, kustomizations and Skaffold's list of what is built from where."""

import re
from typing import Any

from graphlin.core.facts.readers import Malformed, Reader, Reading
from graphlin.core.privacy import storable_literal
from graphlin.core.system.deployment.compose import YAML_FILE
from graphlin.core.system.deployment.documents import Item, read_documents, storable_setting
from graphlin.core.system.deployment.units import bare_unit, beside, storable_command
from graphlin.core.system.technologies import image_name

INGRESS = "ingress"
"""The part that stands for the cluster's own proxy. It is tentative: the rules are the project's, but not the proxy."""
_REFERENCE = re.compile(r"\$\((\w+)\)")
_CLUSTERS_OWN = re.compile(
    "(kube|istio|cnpg|flux|metallb|calico|cattle|longhorn)-system|cert-manager|ingress-nginx|argocd|linkerd"
)
"""The namespaces of a cluster's own machinery, whose manifests projects often keep a copy of."""
_WORKLOAD = re.compile("Deployment|(Stateful|Daemon|Replica)Set|ReplicationController|Rollout|(Cron)?Job|Pod")


def _read(path: str, text: str) -> Reading[Any] | None:
    if "apiVersion" not in text or "kind" not in text:
        return None
    if "{{" in text and "templates/" in path:
        raise Malformed("templated YAML", None)
    data: dict[str, Any] = {
        "workloads": [],
        "services": [],
        "behind": [],
        "maps": {},
        "built": {},
        "is_component": False,
    }
    for document in (each for listed in read_documents(text) for each in listed["items"].items or [listed]):
        kind, name = document["kind"].text, document["metadata"]["name"].text
        if "{{" in name:
            raise Malformed("templated YAML", None)
        if _WORKLOAD.fullmatch(kind) and name:
            data["workloads"] += _workloads(name, document)
        elif kind == "Service" and name:
            data["services"].append({"name": name, "selector": _labels(document["spec"]["selector"])})
        elif kind in ("Ingress", "HTTPRoute"):
            data["behind"] += [(INGRESS, each.text, each.line) for each in _backends(document["spec"]) if each.text]
        elif kind == "ConfigMap":
            entries = document["data"].entries.items()
            data["maps"][name] = {key: (storable_setting(item.text, key), item.line) for key, item in entries}
        elif kind == "Component":
            data["is_component"] = True
        for artifact in document["build"]["artifacts"].items if kind == "Config" else ():
            data["built"][image_name(artifact["image"].text)] = beside(path, artifact["context"].text)
    return Reading(data) if any(data.values()) else None


def _backends(spec: Item) -> list[Item]:
    rules = spec["rules"].items
    backends = [path["backend"] for rule in rules for path in rule["http"]["paths"].items] + [spec["defaultBackend"]]
    named = [name for each in backends for name in (each["service"]["name"], each["serviceName"])]
    return named + [each["name"] for rule in rules for each in rule["backendRefs"].items]


def _workloads(name: str, document: Item) -> list[dict[str, Any]]:
    job = document["spec"]["jobTemplate"]
    template = (job if job.entries else document)["spec"]["template"]
    pod = template if template.entries else document
    containers = pod["spec"]["containers"].items
    if not containers:
        return []
    main = next((each for each in containers if each["name"].text == name), containers[0])
    variables = main["env"].items
    unit = bare_unit(name, (document.line, document["metadata"]["name"].line))
    unit["image"] = storable_literal(image_name(main["image"].text)) or ""
    unit["command"] = storable_command(f"{main['command'].words} {main['args'].words}")
    given = {each["name"].text: each["value"] for each in variables if each["value"].text}
    unit["environment"] = {
        variable: (storable_setting(_REFERENCE.sub(r"${\1}", item.text), variable), item.line)
        for variable, item in given.items()
    }
    unit["has_hidden_settings"] = any(each["secretRef"].entries for each in main["envFrom"].items) or any(
        each["valueFrom"]["secretKeyRef"].entries for each in variables
    )
    unit["optional"] = document["kind"].text == "Job" or bool(
        _CLUSTERS_OWN.fullmatch(document["metadata"]["namespace"].text)
    )
    references = {each["name"].text: each["valueFrom"]["configMapKeyRef"] for each in variables}
    return [
        {
            "unit": unit,
            "labels": _labels(pod["metadata"]["labels"]),
            "whole_maps": [each["configMapRef"]["name"].text for each in main["envFrom"].items],
            "keys": {variable: (to["name"].text, to["key"].text) for variable, to in references.items() if to.entries},
        }
    ]


def _labels(mapping: Item) -> dict[str, str]:
    return {key: storable_literal(item.text) or "" for key, item in mapping.entries.items()}


KUBERNETES = Reader("kubernetes", YAML_FILE, _read)
