"""Makes a part from what the deployment files say of its container, and from its image."""

import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import dirname

from attrs import evolve

from graphlin.core.system.addresses import is_address_setting
from graphlin.core.system.deployment.documents import setting_value
from graphlin.core.system.deployment.images import BuiltImage
from graphlin.core.system.deployment.placement import ProjectLayout
from graphlin.core.system.deployment.rules import has_word, project_type
from graphlin.core.system.deployment.units import Unit, Use, operands
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.strings import HOLE, interpolated, plain, setting_key
from graphlin.core.system.technologies import Technologies, Technology, image_name
from graphlin.model.graph import Kind

_OPTION = re.compile(r"""(?<![^\s"'])(?:--|-D)(\w[\w-]*+(?:[.:][\w-]++)++)=["']?([^\s"']++)""")
"""Matches an option that overrides a settings file's key, such as `-Dspring.profiles.active=cloud`."""


def deployed_part(group: Sequence[Unit], layout: ProjectLayout, technologies: Technologies) -> Part:
    """Make the part that these units describe, the first of which has the last word."""
    certain = [each for each in group if not each.optional] or group
    name = group[0].name.rpartition("/")[2]
    image = next((each.image for each in certain if each.image), "")
    use, store = group[0].use, store_of(group, layout, technologies)
    folder = layout.folder(group) if group[0].runs_code and not technologies.of_image(image) else None
    built = layout.image(group, folder)
    store = None if use is Use.DEVELOPMENT else store
    environment: dict[str, Setting] = {}
    for setting in (setting for each in certain for setting in reversed(each.settings)):
        known = environment.get(key := setting_key(setting.name))
        if known is None or known.value == HOLE:
            environment[key] = setting
    start = {verb: given for each in reversed(certain) for verb, given in each.start.items()}
    start = next(({**each.start} for each in certain if each.command), start)
    part = Part(
        Kind(store.kind) if store else Kind.SERVICE,
        group[0].workload or group[0].name,
        tuple(dict.fromkeys(item for each in certain for item in each.evidence)),
        store.name if store else image_name(image) if folder is None else "",
        doubtful=certain[0].optional,
        for_development=use is not Use.PRODUCTION,
        counts_if_used=use is Use.IF_USED,
        deployed=use is not Use.IF_USED,
        has_hidden_settings=any(each.has_hidden_settings for each in certain)
        or any(_is_handed_in(each) for each in environment.values()),
        hosts=tuple(dict.fromkeys(host.lower() for each in group for host in each.hosts)),
        namespaces=frozenset(namespace for each in certain for namespace in each.namespaces),
        ports=tuple(port for each in certain for port in each.ports),
        folder=None if store else folder,
        command=next((each.command for each in certain if each.command), ""),
        environment=environment,
        needs={host.lower(): evidence for each in reversed(certain) for host, evidence in each.needs.items()},
        mounts=tuple(mount for each in certain for mount in each.mounts.values()),
    )
    if store or folder is None:
        return evolve(part, mounts=(*part.mounts, *built.copied)) if built and not store else part
    part, manifest = with_image(part, built, start, layout), layout.manifest(folder)
    workdir = start.get("WORKDIR") or (built.start.get("WORKDIR") if built else None)
    placed = (built.copied if built else {}) | {source: at for each in certain for at, source in each.mounts.items()}
    inside = workdir and layout.folder_at(workdir.value, placed)
    entries = layout.entries(folder, name, part.command, inside)
    entries = entries or layout.entries(folder, name, built.built if built else "")
    part = evolve(part, workdir=inside or (workdir.value if workdir else ""))
    return evolve(part, entries=entries, technology=project_type(manifest, layout.rules).technology)


def store_of(group: Sequence[Unit], layout: ProjectLayout, technologies: Technologies) -> Technology | None:
    """Tell which store or broker a container is by its image, by the image that it is built on, or else by its name."""
    name = group[0].name.rpartition("/")[2]
    if has_word(name, layout.names.tool_services):
        return None
    certain = [each for each in group if not each.optional] or group
    if store := technologies.of_image(next((each.image for each in certain if each.image), "")):
        return store
    folder = layout.folder(group)
    built = layout.image(group, folder)
    return technologies.of_image(built.base if built else "") or (
        technologies.of_image(name) if folder is None else None
    )


def _is_handed_in(setting: Setting) -> bool:
    """Whether a setting names an address but leaves its value to whoever deploys, as `DB_URL=${DB_URL}` does."""
    return is_address_setting(setting.name, "") and plain(interpolated(setting.value)) in (HOLE, "")


def with_image(part: Part, image: BuiltImage | None, start: Mapping[str, Setting], layout: ProjectLayout) -> Part:
    """Fill in from a part's image what the deployment does not set, and take the settings that its command gives."""
    defaults: list[Setting] = []
    if image:
        if "ENTRYPOINT" not in start:
            start = image.start if image.ignores_command else image.start | dict(start)
            start = {verb: each for verb, each in start.items() if verb != "CMD" or not image.ignores_command}
        defaults = [each for each in image.while_building.values() if matches(each.name, layout.names.build_variables)]
        defaults += image.environment.values()
        home = dirname(image.file.path)
        mounts = (*part.mounts, home) if home and home != part.folder else part.mounts
        part = evolve(part, ports=part.ports if part.deployed else image.ports, mounts=mounts)
    command = [start[verb] for verb in ("ENTRYPOINT", "CMD") if verb in start]
    environment = {setting_key(each.name): each for each in defaults} | dict(part.environment)
    holders = [each for each in environment.values() if matches(each.name, layout.names.option_variables)]
    environment |= {setting_key(each.name): each for each in _options([*holders, *command])}
    words = operands(" ".join(each.value for each in command))
    return evolve(part, environment=environment, command=words if part.deployed else part.command or words)


def _options(holders: Sequence[Setting]) -> Iterator[Setting]:
    for holder in holders:
        yield from (Setting(key, setting_value(value), holder.evidence) for key, value in _OPTION.findall(holder.value))
