"""Finds the commands of a project's command lines, and draws each as it is typed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename

from msgspec.structs import replace

from graphlin.core.system.commands.declared import CommandFinding, find_command_files, find_declared
from graphlin.core.system.commands.derived import find_derived
from graphlin.core.system.commands.findings import ChangedCommand, FoundCommand
from graphlin.core.system.commands.rules import ProgramNames
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.membership import may_serve
from graphlin.core.system.nesting import Nested, Nesting
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import HOLE, PartialString, plain
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Kind, Relation
from graphlin.model.ids import NodeId

_DEFAULT_MARKS = ("[", "<", "$0", "*")
"""A command whose name starts with one of these runs when no word is typed."""


def find_commands(context: FileContext) -> Iterator[CommandFinding]:
    yield from find_declared(context)
    yield from find_command_files(context)
    yield from find_derived(context)


def draw_commands(findings: Sequence[CommandFinding], system: SystemContext, drawing: Drawing) -> None:
    tree = _CommandTree(findings)
    for command in tree.commands.values():
        for way in tree.nesting.ways(command.key, command.origin.path):
            if tree.can_be_run(command, way):
                _draw(tree, command, way, system, drawing)


class _CommandTree:
    """All the commands that were found, with what was done to each and what each lies within."""

    def __init__(self, findings: Sequence[CommandFinding]) -> None:
        self.commands = {each.key: each for each in findings if type(each) is FoundCommand}
        self.nesting = Nesting(each for each in findings if type(each) is Nested)
        self.changes: defaultdict[str, list[ChangedCommand]] = defaultdict(list)
        for change in (each for each in findings if type(each) is ChangedCommand):
            self.changes[change.key].append(change)

    def can_be_run(self, command: FoundCommand, way: Sequence[Nested]) -> bool:
        if command.needs_parent and not (way and way[-1].parent in self.commands):
            return False
        if self._has_subcommands(command.key):
            changes = self.changes[command.key]
            is_set = any(each.handlers and not each.dispatchers for each in changes)
            runs = command.handlers if way else self.handlers(command, way)
            return not command.is_group and (is_set or any(each.startswith("function:") for each in runs))
        is_named = bool(way and self.word(command.key, way[-1].name)) or bool(command.default_name)
        return is_named if way else bool(self.handlers(command, way))

    def _has_subcommands(self, key: str) -> bool:
        below = list(self.nesting.below[key])
        for each in below:
            command = self.commands.get(each)
            if command and (command.name or command.handlers or any(it.handlers for it in self.changes[each])):
                return True
            below += [inner for inner in self.nesting.below[each] if inner not in below]
        return False

    def handlers(self, command: FoundCommand, way: Sequence[Nested]) -> list[NodeId]:
        """A command's own handlers, or else the function that parses the arguments nearest above it."""
        own = [*command.handlers, *(handler for each in self.changes[command.key] for handler in each.handlers)]
        keys = (command.key, *(link.parent for link in reversed(way)))
        inherited = ([handler for each in self.changes[key] for handler in each.dispatchers] for key in keys)
        return own or next(filter(None, inherited), [])

    def word(self, key: str, given: PartialString = ()) -> str:
        """The word that selects a command. A name may go on to show its arguments, as in `add <file>`."""
        command = self.commands.get(key)
        names = (given, *(each.name for each in self.changes[key]), command.name if command else ())
        return next((words[0] for each in names if (words := plain(each).split())), "")


def _draw(
    tree: _CommandTree, command: FoundCommand, way: Sequence[Nested], system: SystemContext, drawing: Drawing
) -> None:
    top_key = way[0].parent if way else command.key
    top = tree.commands.get(top_key)
    words = [
        tree.word(link.child, link.name) or (inner.default_name if (inner := tree.commands.get(link.child)) else "")
        for link in way
    ]
    home = top.origin.path if top else way[0].origin.path
    evidence = (
        *command.origin.evidence,
        *(item for each in tree.changes[command.key] for item in each.origin.evidence),
    )
    origin = replace(command.origin, evidence=tuple(dict.fromkeys(evidence)))
    runners = system.runners_of_file(home)
    for runner in sorted(runners, key=lambda each: (home not in each.entries, not may_serve(each, system.rules)))[:1]:
        program = (top and top.program) or _program(home, runner, system)
        top_word = tree.word(top_key)
        first = (program, top_word or top.default_name) if top and top.is_subcommand else (top_word or program,)
        name = " ".join(each for each in (*first, *words) if each and not each.startswith(_DEFAULT_MARKS))
        doubtful = HOLE in name or runner.doubtful
        id = drawing.entry_point(origin, runner, Kind.COMMAND, name, doubtful, command.guards)
        for handler in tree.handlers(command, way):
            drawing.edge(origin.path, id, Relation.CALLS, handler, origin.evidence, doubtful)


def _program(path: str, runner: Part, system: SystemContext) -> str:
    """What is typed to start the command line that a file declares, where the code gives it no name."""
    if matches(f"/{path}", system.rules.joined(ProgramNames).program_files):
        return runner.name or system.files.name
    return basename(path)
