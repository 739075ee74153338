"""The one source of every host's package: its manifest and its skills."""

from pathlib import Path

import yaml
from attrs import frozen

from graphlin import __version__
from graphlin.install.launch import NAME

TEMPLATES = Path(__file__).with_name("templates")
MANIFEST = {
    "name": NAME,
    "version": __version__,
    "description": "A live, evidence-backed architecture map of the repository that the agent works in",
}


@frozen
class Skill:
    name: str
    description: str
    instructions: str
    text: str
    """The whole SKILL.md."""


def skills() -> list[Skill]:
    return [_skill(file.read_text(encoding="utf-8")) for file in sorted((TEMPLATES / "skills").glob("*.md"))]


def _skill(text: str) -> Skill:
    _, header, instructions = text.split("---\n", 2)
    return Skill(**yaml.safe_load(header), instructions=instructions.strip(), text=text)
