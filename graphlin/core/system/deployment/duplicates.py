"""Joins the descriptions of one thing that bear different names, such as `db` in one file and `postgres` in another."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from posixpath import dirname

from attrs import define, evolve

from graphlin.core.system.deployment.containers import store_of
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.units import Unit, Use
from graphlin.core.system.technologies import SQL, Technologies, Technology, image_name

_REPLICA = re.compile(
    r"([-_]?(node|master|primary|leader|slave|replica|secondary|standby|follower|sentinel|shard|broker|controller|\d+))+$"
)
BACKGROUND = re.compile(r"beat|scheduler|cron|worker|consumer|celery|queue")


@define(eq=False)
class _Described:
    """The descriptions of one part so far, and what they show it to be."""

    units: list[Unit]
    store: Technology | None
    identity: tuple[str, ...]
    """What another description must share to be of the same thing: a kind of store, a folder's code or an image."""

    @property
    def projects(self) -> set[str]:
        return {unit.project for unit in self.units}

    @property
    def is_optional(self) -> bool:
        return self.units[0].optional or self.units[0].use is not Use.PRODUCTION


def joined_duplicates(groups: Sequence[list[Unit]], layout: ProjectLayout, stores: Technologies) -> list[list[Unit]]:
    """Join a store's nodes and helpers to it, and what a variant of the deployment calls by another name."""
    found = [_described(group, layout, stores) for group in groups]
    first_nodes: dict[tuple[str, ...], _Described] = {}
    for each, store in [(it, it.store) for it in found if it.store]:
        name = _REPLICA.sub("", each.units[0].name)
        first = first_nodes.setdefault((name, store.name, each.units[0].project), each)
        # `db1` and `db2` may be the databases of two services.
        are_only_numbered = len({it.units[0].name.rstrip("0123456789-_") for it in (first, each)}) == 1
        if name and first is not each and not (store.relational and are_only_numbered):
            _join(found, first, each, as_variant=False)
            if not any(it.units[0].name == name for it in found):
                first.units = [evolve(unit, name=name, workload="") for unit in first.units]
    _join_numbered_copies(found)
    ranked = sorted(found, key=lambda it: (it.store is not None, it.units[0].use, it.is_optional))
    ranks = {each: rank for rank, each in enumerate(ranked)}
    sizes = Counter(each.identity for each in found)
    for each in (it for it in ranked if it.identity and sizes[it.identity] > 1):
        alike = [it for it in found if it.identity == each.identity and it is not each]
        earlier = [it for it in alike if ranks[it] < ranks[each]]
        real = [it for it in earlier if it.units[0].use is Use.PRODUCTION]
        if each.store and each.units[0].use is Use.IF_USED and real:
            _join(found, real[0], each, as_variant=True)
        elif len(earlier) == 1 and _is_variant(each, earlier[0], alike, found):
            _join(found, earlier[0], each, as_variant=True)
    for each in [*found]:
        served = stores.helped_by(each.units[0].image)
        if served and (fitting := [it for it in found if it.store in served and it.projects & each.projects]):
            _join(found, next((it for it in fitting if _needs(each, it)), fitting[0]), each, as_variant=True)
    return [each.units for each in found]


def _join_numbered_copies(found: list[_Described]) -> None:
    """Join what alternative compose files run as `registry0`, `registry1` and `registry`. SQL databases stay apart."""
    copies: defaultdict[tuple[str, ...], list[_Described]] = defaultdict(list)
    for each in found:
        first = each.units[0]
        is_copied = not each.store.relational if each.store else each.identity[:1] == ("image",)
        if is_copied and first.is_compose and (name := first.name.rstrip("0123456789-_")):
            copies[name, *each.identity].append(each)
    for (name, *_), group in copies.items():
        kept, *others = sorted(group, key=lambda it: (it.units[0].use, it.is_optional, -len(it.projects)))
        others = [it for it in others if len(kept.projects) > 2 or (it.is_optional and kept.is_optional)]
        for each in others:
            _join(found, kept, each, as_variant=True)
        if others and not any(it.units[0].name == name for it in found):
            kept.units = [evolve(unit, name=name, workload="") for unit in kept.units]


def _described(group: list[Unit], layout: ProjectLayout, stores: Technologies) -> _Described:
    first = group[0]
    if store := store_of(group, layout, stores):
        return _Described(group, store, ("store", SQL if store.relational else store.name))
    task = BACKGROUND.findall(f"{first.name} {first.command}")
    task_name = "scheduler" if {*task} & {"beat", "scheduler", "cron"} else "worker" if task else ""
    if first.runs_code and (folder := layout.folder(group)) is not None:
        stage = first.build.target if first.is_opt_in and first.build else ""
        return _Described(group, None, ("code", folder, stage, task_name))
    return _Described(group, None, ("image", image_name(first.image), task_name) if first.image else ())


def _is_variant(one: _Described, other: _Described, alike: Sequence[_Described], found: Sequence[_Described]) -> bool:
    """Whether `one` takes the place of `other` in another way to deploy the system, and does not run beside it."""
    mine, theirs = one.units[0], other.units[0]
    if not one.projects.isdisjoint(other.projects):
        are_exclusive = mine.profiles and theirs.profiles and {*mine.profiles}.isdisjoint(theirs.profiles)
        return bool(are_exclusive) and mine.command == theirs.command and not one.store
    has_sibling = any(mine.project == it.units[0].project for it in alike)
    is_for_an_add_on = any(
        _needs(it, one) and it.projects <= one.projects and it.is_optional for it in found if it is not one
    )
    is_beside = mine.is_compose and theirs.is_compose and dirname(mine.project) == dirname(theirs.project)
    is_other_way = (
        (one.is_optional and (mine.is_compose or theirs.is_compose))
        or is_beside
        or (mine.is_compose != theirs.is_compose and one.store is other.store is not None)
    )
    return is_other_way and not has_sibling and not is_for_an_add_on


def _needs(one: _Described, other: _Described) -> bool:
    return any(host in unit.needs for unit in one.units for each in other.units for host in each.hosts)


def _join(found: list[_Described], kept: _Described, other: _Described, *, as_variant: bool) -> None:
    """Add one part's descriptions to another's. A variant gives it more names to answer to, but no settings."""
    kept.units = [*kept.units, *(evolve(it, optional=it.optional or as_variant) for it in other.units)]
    found.remove(other)
