"""Identifies databases and brokers, such as PostgreSQL or Kafka, by container image or URL scheme."""

import re
from enum import StrEnum

from graphlin.core.system.packs.rules import Rule, RuleSet, matches
from graphlin.model.graph import Kind

SQL = "sql"
"""Any relational engine, for code that does not say which."""


class TechnologyKind(StrEnum):
    DATASTORE = Kind.DATASTORE
    QUEUE = Kind.QUEUE


class Technology(Rule):
    """A database engine or a message broker. `docs/packs.md` explains each key."""

    name: str
    kind: TechnologyKind
    images: tuple[str, ...] = ()
    helper_images: tuple[str, ...] = ()
    schemes: tuple[str, ...] = ()
    relational: bool = False
    needs_no_container: bool = False


class Technologies:
    """Looks technologies up by name, image or scheme. Get it with `rules.derived(Technologies)`."""

    def __init__(self, rules: RuleSet) -> None:
        self._all = rules.all(Technology)
        self.by_name = {each.name: each for each in reversed(self._all)}
        self._by_image: dict[str, Technology | None] = {}
        self._by_scheme = {scheme: each for each in reversed(self._all) for scheme in each.schemes}

    def of_image(self, image: str) -> Technology | None:
        if image not in self._by_image:
            self._by_image[image] = next((each for each in self._all if image_fits(image, each.images)), None)
        return self._by_image[image]

    def helped_by(self, image: str) -> list[Technology]:
        """The technologies that a container such as `pgbouncer` or `zookeeper` may be a piece of."""
        return [each for each in self._all if image_fits(image, each.helper_images)]

    def of_scheme(self, scheme: str) -> Technology | None:
        """The technology that a scheme names, even in a form such as `postgresql+psycopg` and `jdbc:mysql`."""
        return next(filter(None, map(self._by_scheme.get, re.split(r"[+:]", scheme.lower()))), None)

    def serves(self, technology: str, wanted: str) -> bool:
        """Whether a store of this technology suits a client of the `wanted` one, as PostgreSQL suits any SQL client."""
        known = self.by_name.get(technology)
        return technology == wanted or (wanted == SQL and known is not None and known.relational)


def image_fits(image: str, patterns: tuple[str, ...]) -> bool:
    """Whether a pattern fits an image's name, alone or after its owner, as `minio/mc` does."""
    name, owner = image_name(image), ["", *image.lower().split("/")][-2]
    return bool(name) and (matches(name, patterns) or matches(f"{owner}/{name}", patterns))


def image_name(image: str) -> str:
    """A container image's name without its registry, owner, tag or digest."""
    names = image.lower().partition("@")[0].split("/")
    name = names[-1].partition(":")[0]
    return f"{names[-2]}-{name}" if name == "server" and len(names) > 1 else name
