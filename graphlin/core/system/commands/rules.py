"""The `[[commands.*]]` rules of a pack, which describe command lines. `docs/packs/commands.md` explains each key."""

from graphlin.core.system.packs.rules import NO_ARGUMENT, ArgumentPlace, CallRule, Rule


class CommandCallRule(CallRule):
    """The base of the rules for calls that make or change a command."""

    imports: tuple[str, ...] = ()
    name: ArgumentPlace = NO_ARGUMENT
    handler: ArgumentPlace = NO_ARGUMENT
    methods: tuple[str, ...] = ()
    subcommands: ArgumentPlace = NO_ARGUMENT
    runs_caller: bool = False


class CliCommandRule(CommandCallRule):
    """A call or a decorator that makes a command."""

    program: str = ""
    is_group: bool = False
    is_subcommand: bool = False
    needs_parent: bool = False
    returns_parent: bool = False
    dropped_endings: tuple[str, ...] = ()


class CommandChangeRule(CommandCallRule):
    """A call on a command that gives it a name, a handler or subcommands."""

    every_argument: bool = False
    subcommand_name: ArgumentPlace = NO_ARGUMENT


class CommandFilesRule(Rule):
    """A rule for a folder in which each file is a command that is named after it."""

    folder: str
    export: str
    methods: tuple[str, ...]
    bases: tuple[str, ...] = ("*",)
    program: str = ""


class CommandDeriveRule(Rule):
    """A rule for a library that derives a command line from structs and enums."""

    library: str
    derives: tuple[str, ...]
    attributes: tuple[str, ...]
    parsers: tuple[str, ...]


class ProgramNames(Rule):
    """A rule that says which files are not run by their own names, so that their program's name stands for them."""

    program_files: tuple[str, ...] = ()
