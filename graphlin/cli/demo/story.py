"""Reads the demo's script from `story.toml`."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from attrs import field, frozen

from graphlin.model.wire import converter


@frozen
class DemoStep:
    """One step of the demo's agent: reading, writing or removing a file, or starting or stopping a subagent."""

    action: Literal["read", "write", "remove", "start", "stop"]
    path: str = ""
    text: str = ""
    seconds: float = 0.8
    subagent: str | None = None


@frozen
class DemoScene:
    """One part of the scripted demo: what its agent does in one turn, and the caption that the viewer shows."""

    caption: str
    steps: list[DemoStep]


@frozen
class ScriptedAnswer:
    """What the scripted classifier says about one object that a function calls."""

    role: str = "library"
    domain: str = "local"
    target: str | None = None
    support: Mapping[str, float] = field(factory=dict)


@frozen
class Story:
    """The demo's whole script: its captions, its scenes, and the classifier's answers by library and method."""

    opening: str
    closing: str
    scenes: list[DemoScene]
    answers: dict[str, dict[str, ScriptedAnswer]]


STORY = converter.structure(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), Story)
