"""Reads Kubernetes manifests, kustomizations and Skaffold's list of what is built from where."""

import re
from unicodedata import normalize

from msgspec import Struct

from graphlin.core.facts.readers import TEMPLATED, Malformed, Reader, ReaderResult, within
from graphlin.core.system.deployment.compose import YAML_FILE
from graphlin.core.system.deployment.documents import YamlNode, read_documents, setting_value
from graphlin.core.system.deployment.units import Environment, ImageBuild, beside
from graphlin.core.system.strings import HOLE, is_name, setting_key
from graphlin.core.system.technologies import image_name

ROLE_SUFFIX = re.compile(r"-(deployment|deploy|depl|statefulset|v\d+)$")
_WORKLOAD = re.compile("Deployment|(Stateful|Daemon|Replica)Set|ReplicationController|Rollout|(Cron)?Job|Pod")
_READ = re.compile(f"{_WORKLOAD.pattern}|Service|Ingress|HTTPRoute|ConfigMap")
_START = {"command": "ENTRYPOINT", "args": "CMD", "workingDir": "WORKDIR"}


class KubernetesObject(Struct):
    name: str
    namespace: str


class Workload(KubernetesObject):
    """A Deployment, Job or the like, described by its main container."""

    lines: tuple[int, int]
    labels: dict[str, str]
    image: str
    start: Environment
    whole_maps: list[tuple[str, str]]
    """The ConfigMaps whose entries all become its variables, each with the prefix that they get."""
    variables: list[tuple[str, str, int, str]]
    """The name, value and line of each variable, and the ConfigMap, if any, in which that value is a key."""
    is_job: bool
    has_secrets: bool
    schedule: str = ""
    """A CronJob's cron expression."""
    sidecars: list[tuple[str, int]] = []
    """The image of each of its other containers, with the line that names it."""


class KubernetesService(KubernetesObject):
    selector: dict[str, str]
    external_name: str
    """The host for which it is only another name."""


class ConfigMap(KubernetesObject):
    data: Environment


class IngressBackend(KubernetesObject):
    """A Service to which an Ingress or an HTTPRoute sends requests."""

    line: int


class Kustomization(Struct):
    """What a `kustomization.yaml` does to the files and folders that it lists."""

    resources: list[str]
    patches: list[str]
    namespace: str
    prefix: str
    suffix: str
    is_component: bool
    """Whether its folder is opt-in."""


class KubernetesFile(Struct):
    workloads: list[Workload] = []
    services: list[KubernetesService] = []
    backends: list[IngressBackend] = []
    maps: list[ConfigMap] = []
    namespaces: list[str] = []
    kustomization: Kustomization | None = None
    built: dict[str, ImageBuild] = {}
    """How Skaffold builds each image."""


def _read(path: str, text: str) -> ReaderResult[KubernetesFile] | None:
    is_kustomization = re.search(r"(^|/)kustomization\.ya?ml$", path) is not None
    if not is_kustomization and ("apiVersion" not in text or "kind" not in text):
        return None
    if "{{" in text and "templates/" in path:
        raise Malformed(TEMPLATED, None)
    found = KubernetesFile()
    for document in (each for listed in read_documents(text) for each in listed["items"].items or [listed]):
        kind, spec = document["kind"].text, document["spec"]
        name, namespace = document["metadata"]["name"].text, _known(document["metadata"]["namespace"])
        if "{{" in name:
            raise Malformed(TEMPLATED, None)
        is_object = bool(document["apiVersion"].text and (name or spec.entries))
        if is_object and name and _is_misspelt(kind):
            raise Malformed("malformed manifest: its kind is missing or misspelt", document.line)
        if _WORKLOAD.fullmatch(kind) and is_object and not (name or document["metadata"]["generateName"].text):
            raise Malformed("malformed manifest: a workload has no name", document.line)
        found.namespaces += filter(None, [name if kind == "Namespace" else namespace])
        if _WORKLOAD.fullmatch(kind) and name:
            found.workloads += _workloads(name, namespace, document)
        elif kind == "Service" and name:
            external_name = _known(spec["externalName"]).removesuffix(".")
            found.services.append(KubernetesService(name, namespace, _labels(spec["selector"]), external_name))
        elif kind in ("Ingress", "HTTPRoute"):
            found.backends += _backends(spec, namespace)
        elif kind == "ConfigMap":
            data = {key: (setting_value(item.text), item.line) for key, item in document["data"].entries.items()}
            found.maps.append(ConfigMap(name, namespace, data))
        elif is_kustomization or kind == "Component":
            found.kustomization = _kustomization(path, document)
            found.maps += map(_generated_map, document["configMapGenerator"].items)
        for artifact in document["build"]["artifacts"].items if kind == "Config" else ():
            context, docker = beside(path, artifact["context"].text), artifact["docker"]
            dockerfile = within(context, docker["dockerfile"].text or "Dockerfile")
            found.built[image_name(artifact["image"].text)] = ImageBuild(context, dockerfile, docker["target"].text)
    return ReaderResult(found) if found != KubernetesFile() else None


def _is_misspelt(kind: str) -> bool:
    """Whether a kind is empty, or differs from one that is read only in case, punctuation or the width of letters."""
    letters = setting_key(normalize("NFKC", kind))
    return not _READ.fullmatch(kind) and (not kind or re.fullmatch(_READ.pattern.lower(), letters) is not None)


def _known(name: YamlNode) -> str:
    """A name, unless a tool is to fill it in, as with `${NAMESPACE}`."""
    return name.text if re.fullmatch(r"[a-z0-9.-]+", name.text) else ""


def _backends(spec: YamlNode, namespace: str) -> list[IngressBackend]:
    rules = spec["rules"].items
    backends = [path["backend"] for rule in rules for path in rule["http"]["paths"].items]
    backends += (spec["defaultBackend"], spec["backend"])
    named = [(name, namespace) for each in backends for name in (each["service"]["name"], each["serviceName"])]
    references = (each for rule in rules for each in rule["backendRefs"].items)
    named += [(each["name"], _known(each["namespace"]) or namespace) for each in references]
    return [IngressBackend(name.text, home, name.line) for name, home in named if name.text]


def _kustomization(path: str, document: YamlNode) -> Kustomization:
    def paths(*keys: str) -> list[str]:
        return [beside(path, each.text or each["path"].text) for key in keys for each in document[key].items]

    return Kustomization(
        paths("resources", "bases", "components"),
        paths("patches", "patchesStrategicMerge"),
        _known(document["namespace"]),
        document["namePrefix"].text,
        document["nameSuffix"].text,
        document["kind"].text == "Component",
    )


def _generated_map(generator: YamlNode) -> ConfigMap:
    literals = ((*each.text.partition("=")[::2], each.line) for each in generator["literals"].items)
    data = {key: (setting_value(value.strip("\"'")), line) for key, value, line in literals}
    return ConfigMap(generator["name"].text, _known(generator["namespace"]), data)


def _workloads(name: str, namespace: str, document: YamlNode) -> list[Workload]:
    job = document["spec"]["jobTemplate"]
    template = (job if job.entries else document)["spec"]["template"]
    pod = template if template.entries else document
    containers = pod["spec"]["containers"].items
    if not containers:
        return []
    default = pod["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"].text
    wanted = filter(None, (default, name, ROLE_SUFFIX.sub("", name)))
    main = next((each for own in wanted for each in containers if each["name"].text == own), containers[0])
    sources = main["envFrom"].items
    workload = Workload(
        name,
        namespace,
        lines=(document.line, document["metadata"]["name"].line),
        labels=_labels(pod["metadata"]["labels"]),
        image=_image(main),
        start={verb: (main[key].words, main[key].line) for key, verb in _START.items() if main[key].words},
        whole_maps=[(each["configMapRef"]["name"].text, each["prefix"].text) for each in sources],
        variables=[*map(_variable, main["env"].items)],
        sidecars=[(image, each["image"].line) for each in containers if each is not main and (image := _image(each))],
        is_job=document["kind"].text == "Job",
        schedule=document["spec"]["schedule"].text,
        has_secrets=any(each["secretRef"].entries for each in sources)
        or any(each["valueFrom"]["secretKeyRef"].entries for each in main["env"].items),
    )
    return [workload]


def _image(container: YamlNode) -> str:
    return image if is_name(image := image_name(container["image"].text)) else ""


def _variable(entry: YamlNode) -> tuple[str, str, int, str]:
    reference, value = entry["valueFrom"]["configMapKeyRef"], entry["value"]
    line = value.line if value.text else entry.line
    return entry["name"].text, reference["key"].text or value.text or HOLE, line, reference["name"].text


def _labels(mapping: YamlNode) -> dict[str, str]:
    return {key: item.text for key, item in mapping.entries.items()}


KUBERNETES = Reader("kubernetes", YAML_FILE, _read, shape=KubernetesFile)
