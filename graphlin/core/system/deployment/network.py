"""Finds the part that answers to a host name, as the DNS of Compose and of Kubernetes would."""

import re
from collections.abc import Sequence

from graphlin.core.facts.file import FileFacts
from graphlin.core.system.addresses import LOOPBACK, Address
from graphlin.core.system.deployment.clusters import may_share_namespace
from graphlin.core.system.deployment.kubernetes import KUBERNETES
from graphlin.core.system.parts import Part

_CLUSTER_DOMAIN = re.compile(r"\.svc(\.cluster(\.local)?|\.[\w.-]+\.local)?$|\.cluster\.local$")
_POD = re.compile(r"^[\w-]+-\d+\.(?=[a-z])")
"""Matches the start of the name of one pod of a StatefulSet, as in `db-0.db.shop`."""


class Network:
    """The names and ports by which the deployed parts reach each other."""

    def __init__(self, parts: Sequence[Part], configuration: Sequence[FileFacts]) -> None:
        self._parts = parts
        self._by_host: dict[str, list[Part]] = {}
        for part in parts:
            for host in part.hosts:
                self._by_host.setdefault(host, []).append(part)
        manifests = [data for _, data in KUBERNETES.each(configuration)]
        self._has_cluster = bool(manifests)
        self._namespaces = {"default"}.union(*(it.namespaces for it in manifests), *(it.namespaces for it in parts))
        self._aliases = {it.name: it.external_name for each in manifests for it in each.services if it.external_name}

    def part_at(self, address: Address, asker: Part) -> Part | None:
        """The part that `asker` reaches at an address."""
        if address.host in LOOPBACK:
            listening = [
                part for part in self._parts if address.port and address.port in part.ports and not part.is_stand_in
            ]
            return listening[0] if len(listening) == 1 else None
        name, namespace = self._in_cluster(self._unaliased(address)) or (address.host, "")
        wanted = {namespace} if namespace else asker.namespaces
        named = [part for part in self._by_host.get(name, ()) if may_share_namespace(wanted, part.namespaces)]
        files = {each.path for each in asker.evidence}

        def distance(part: Part) -> tuple[bool, bool]:
            return part.namespaces.isdisjoint(wanted), files.isdisjoint(each.path for each in part.evidence)

        return min(named, key=distance, default=None)

    def outside_host(self, address: Address) -> str:
        """The host outside the deployment to which an address leads, or the empty string if it stays inside."""
        address = self._unaliased(address)
        return "" if address.host in LOOPBACK or self._in_cluster(address) else address.host

    def _unaliased(self, address: Address) -> Address:
        """Follow a Service that is only another name for a host."""
        name = (self._in_cluster(address) or (address.host,))[0]
        return (
            address._replace(host=self._aliases[name])
            if name in self._aliases and name not in self._by_host
            else address
        )

    def _in_cluster(self, address: Address) -> tuple[str, str] | None:
        """Split a host such as `db.shop.svc` into a service's name and its namespace, which may be left out."""
        if address.host in self._by_host:
            return address.host, ""
        host = address.host.removesuffix(".")
        short = _CLUSTER_DOMAIN.sub("", host)
        is_qualified = short != host
        if _POD.match(short) and (short.count(".") == 2 or (not is_qualified and short.split(".")[1] in self._by_host)):
            short = short.partition(".")[2]
        name, _, namespace = short.partition(".")
        is_service = name in self._by_host or name in self._aliases
        if is_qualified or (is_service and not namespace):
            return name, "" if "{" in namespace else namespace
        if is_service and host.endswith(".local"):
            return name, ""
        # `orders.shop` could be a public domain too, but those are reached by HTTPS, and most end like `.io` or `.com`.
        is_plain = address.scheme != "https"
        if namespace in self._namespaces:
            return (name, namespace) if namespace and (is_service or is_plain) else None
        may_be_namespace = self._has_cluster and is_plain and len(namespace) > 3 and "." not in namespace
        return (name, namespace) if is_service and may_be_namespace else None
