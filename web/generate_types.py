"""Writes the viewer's TypeScript types from the classes that the daemon sends. With --check, fails if they differ."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NewType, Union, get_args, get_origin

import attrs

from graphlin.core.answers.judgements import DecisionList
from graphlin.core.answers.status import DaemonStatus
from graphlin.core.answers.worktrees import ListedWorktree
from graphlin.core.recorded.listing import ListedFact
from graphlin.core.views.scene import Box
from graphlin.model.activity import Activity
from graphlin.model.wire import OmitsDefaults
from graphlin.workspace.offline_page import PageData
from graphlin.workspace.positions import Arrangement, Spot
from graphlin.workspace.usecases import export, facts, summary, tasks
from graphlin.workspace.usecases.table import VIEWER_QUESTIONS
from graphlin.workspace.viewing import Since, ViewRequest

OUTPUT = Path(__file__).parent / "src/api/generated.ts"

ROOTS: list[Any] = [
    *(question.answer for question in VIEWER_QUESTIONS.values()),
    *(each.answer for each in (summary.COVERAGE, summary.HISTORY, export.EVIDENCE, facts.FACTS, tasks.TASKS)),
    *(tasks.TASK.answer, facts.CONFIRM.answer, DaemonStatus, ListedWorktree, Activity, DecisionList),
    *(Arrangement, PageData, ViewRequest),
]
"""What the viewer receives or sends. The classes that these hold are written too."""

SENT_IN_PART = (Spot, Arrangement, Since)
"""The viewer builds these itself, and may leave out a field that has a default."""

NARROWED = {(Box, "kind"): 'Kind | "more"', (ListedFact, "kind"): 'Kind | "relationship"'}
"""Fields that are plain strings in Python, and hold only these values."""

_PRIMITIVES = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}
_HEADER = """// Written by web/generate_types.py from the daemon's Python classes. Change those, then run `make types`.
// biome-ignore-all format: the generator lays this file out
"""


class Declarations:
    """Collects a TypeScript declaration for each class that a type mentions."""

    def __init__(self) -> None:
        self.by_name: dict[str, str] = {}
        self._classes: dict[str, type] = {}

    def spell(self, hint: Any) -> str:
        """Give the TypeScript for a Python type."""
        origin, inner = get_origin(hint), get_args(hint)
        if hint in _PRIMITIVES:
            return _PRIMITIVES[hint]
        if isinstance(hint, NewType):
            return self.spell(hint.__supertype__)
        if origin is Annotated:
            return self.spell(inner[0])
        if origin is Literal:
            return " | ".join(f'"{word}"' for word in inner)
        if origin in (Union, UnionType):
            return " | ".join(map(self.spell, inner))
        if origin in (dict, Mapping):
            key, value = map(self.spell, inner)
            return f"Record<string, {value}>" if key == "string" else f"Partial<Record<{key}, {value}>>"
        if origin in (list, Sequence, frozenset) or (origin is tuple and inner[-1] is ...):
            item = self.spell(inner[0])
            return f"({item})[]" if "|" in item else f"{item}[]"
        return self._declared(hint)

    def _declared(self, shape: type) -> str:
        name = shape.__name__
        if name not in self._classes:
            self._classes[name] = shape
            self.by_name[name] = f"/** {shape.__module__} */\nexport {self._declaration(name, shape)}\n"
        elif self._classes[name] is not shape:
            raise TypeError(f"{shape} and {self._classes[name]} share a name; rename one")
        return name

    def _declaration(self, name: str, shape: Any) -> str:
        if not attrs.has(shape):
            return f"type {name} =" + "".join(f'\n  | "{member.value}"' for member in shape) + ";"
        may_omit = issubclass(shape, (OmitsDefaults, *SENT_IN_PART))
        lines = []
        for field in attrs.fields(shape):
            mark = "?" if may_omit and field.default is not attrs.NOTHING else ""
            lines.append(f"  {field.name}{mark}: {NARROWED.get((shape, field.name)) or self.spell(field.type)};\n")
        return f"interface {name} {{\n{''.join(lines)}}}"


def typescript() -> str:
    declarations = Declarations()
    for root in ROOTS:
        declarations.spell(root)
    return "\n".join((_HEADER, *(text for _, text in sorted(declarations.by_name.items()))))


if __name__ == "__main__":
    if "--check" not in sys.argv:
        OUTPUT.write_text(typescript())
    elif OUTPUT.read_text() != typescript():
        sys.exit(f"{OUTPUT} differs from the Python classes; run `make types`")
