"""Works out what the image that a Dockerfile builds holds: its variables, its command and the project's files."""

import re
from collections.abc import Mapping
from posixpath import join, normpath

from attrs import define, evolve, field

from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.readers import within
from graphlin.core.system.deployment.dockerfiles import DOCKERFILE, Instruction
from graphlin.core.system.deployment.documents import MAX_TEXT, setting_value
from graphlin.core.system.deployment.units import setting_in
from graphlin.core.system.deployment.variables import substituted
from graphlin.core.system.parts import Setting
from graphlin.core.system.technologies import image_name

_NONE: Mapping[str, Setting] = {}


@define
class BuiltImage:
    """What one stage of a Dockerfile builds, with what it inherits from the stages that it is based on."""

    file: FileFacts
    base: str
    """The outside image on which it is based."""
    line: int
    environment: dict[str, Setting] = field(factory=dict)
    while_building: dict[str, Setting] = field(factory=dict)
    """The variables that only its build sees: its `ARG`s, and those of the stages from which it copies files."""
    start: dict[str, Setting] = field(factory=dict)
    """Its `ENTRYPOINT`, `CMD` and `WORKDIR`."""
    ignores_command: bool = False
    """Whether its `ENTRYPOINT` is written for a shell, which takes no `CMD`."""
    copied: dict[str, str] = field(factory=dict)
    """Where each of the project's paths is copied to. That is empty if it arrives through another stage."""
    has_unlisted_files: bool = False
    """Whether files may reach it in other ways: by a mount, from an outside image, or by its base's `ONBUILD`."""
    ports: tuple[int, ...] = ()
    built: str = ""
    """The packages or projects that its last build command names."""
    taken: tuple[str, ...] = ()
    """The paths that it copies from other stages, and the folders in which those stages work."""


def built_image(
    file: FileFacts, context: str, target: str = "", arguments: Mapping[str, Setting] = _NONE
) -> BuiltImage:
    """Follow a Dockerfile as far as the stage `target`, or else to its end, given the build's arguments."""
    preamble, *stages = DOCKERFILE.data(file) or []
    outer = BuiltImage(file, "", 0)
    for instruction in preamble.instructions:
        _follow(instruction, outer, outer, arguments, {})
    done: dict[str, BuiltImage] = {}
    for position, stage in enumerate(stages):
        base = _filled(stage.base, outer)
        if parent := done.get(base.lower()):
            image = evolve(parent, line=stage.line, start={**parent.start}, copied={**parent.copied})
            image.environment, image.while_building = {**parent.environment}, {**parent.while_building}
        else:
            image = BuiltImage(file, image_name(base), stage.line, has_unlisted_files="onbuild" in base)
        for instruction in stage.instructions:
            if instruction.verb.endswith("ENTRYPOINT") and "CMD" in image.start:
                is_inherited = (image.start["CMD"].evidence.start_line or 0) < stage.line
                image.start = {verb: each for verb, each in image.start.items() if verb != "CMD" or not is_inherited}
            _follow(instruction, image, outer, arguments, done)
        done[str(position)] = done[stage.name] = image
        if target and stage.name == target.lower():
            break
    image.copied = {within(context, source.lstrip("/")): target for source, target in image.copied.items()}
    return image


def has_stage(file: FileFacts, name: str) -> bool:
    return any(stage.name == name.lower() for stage in DOCKERFILE.data(file) or ())


def _filled(text: str, image: BuiltImage) -> str:
    named = (image.environment.get(name) or image.while_building.get(name) for name in re.findall(r"\$\{?(\w+)", text))
    return substituted(text[:MAX_TEXT], {each.name: each.value for each in named if each})


def _follow(
    instruction: Instruction,
    image: BuiltImage,
    outer: BuiltImage,
    arguments: Mapping[str, Setting],
    stages: Mapping[str, BuiltImage],
) -> None:
    """Apply an instruction to an image. `outer` holds the `ARG`s that precede every stage."""
    verb, line = instruction.verb, instruction.line
    words = [_filled(word, image) for word in instruction.words]
    workdir = image.start["WORKDIR"].value if "WORKDIR" in image.start else "/"
    sources = [stages.get(_filled(each, image).lower()) for each in instruction.sources]
    image.has_unlisted_files |= any(each is None or each.has_unlisted_files for each in sources)
    for source in filter(None, sources):
        image.copied = dict.fromkeys(source.copied, "") | image.copied
        image.while_building = source.while_building | source.environment | image.while_building
        image.built = source.built or image.built
        image.taken += (*words[:-1], *(each.value for key, each in source.start.items() if key == "WORKDIR"))
    if verb in ("ARG", "ENV"):
        for name, equals, value in (word.partition("=") for word in words):
            own = setting_in(image.file, name, setting_value(value), line)
            if verb == "ENV":
                image.environment[name] = own
            elif given := arguments.get(name) or (own if equals else outer.while_building.get(name)):
                image.while_building[name] = given
    elif verb == "WORKDIR":
        image.start[verb] = setting_in(image.file, verb, normpath(join(workdir, " ".join(words))), line)
    elif verb in ("COPY", "ADD") and not instruction.sources:
        image.copied |= {each: normpath(join(workdir, words[-1])) for each in words[:-1] if not each.startswith("<<")}
    elif verb == "EXPOSE":
        image.ports += tuple(int(port) for port in re.findall(r"\b[0-9]{2,5}\b", " ".join(words)))
    elif verb == "RUN":
        image.built = " ".join(words) or image.built
    elif verb.endswith(("ENTRYPOINT", "CMD")):  # The container's shell fills in their variables, when it starts.
        image.start[verb.split()[-1]] = setting_in(image.file, verb, " ".join(instruction.words), line)
        image.ignores_command = image.ignores_command if verb == "CMD" else verb != "ENTRYPOINT"
