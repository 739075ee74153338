"""Reads the files that start processes: those of process managers, such as supervisord, and shell scripts."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from msgspec import Struct

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.deployment.units import operands


class StartCommand(Struct, array_like=True):
    """One command that a file starts."""

    command: str
    line: int = 1
    name: str = ""
    folder: str = ""
    """The folder that it is started in, as written."""
    is_separate: bool = False
    """Whether it runs beside the file's other commands, and not before them or in their place."""


_SHELL_COMMAND = re.compile(r"""((?:"[^"\n]*"|'[^'\n]*'|\\\n|[<>]&|&>|[^;&|\n])++)(&(?!&))?""")
_KEYWORDS = re.compile(r"^(\s*(then|do|else|exec|nohup|[{(]|[\w|*\"'-]+\))(?!\S))*\s*")
_STARTS_NOTHING = re.compile(
    r"#|(if|elif|while|until|for|case|export|local|set|source|echo|printf|log\w*|test|trap|cat|cp|mv|rm|ln|ls|mkdir"
    r"|touch|chmod|chown|sed|grep|find|curl|wget|kill|pkill|pgrep|pip3?|git|docker|docker-compose|\.|\[+)(?!\S)"
)
_SIDE_BY_SIDE = re.compile(r"\b(concurrently|run-p)\b|--parallel\b")
_ARGUMENT = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")


def shell_commands(text: str) -> list[StartCommand]:
    """List the commands of a shell script that may start a program, each with the last folder that it changed to."""
    launches, folder, line, position = [], "", 1, 0
    text = re.sub(r"(?m)(^|\s)#.*", r"\1", text)
    for found in _SHELL_COMMAND.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        command = _KEYWORDS.sub("", found[1])
        if command.startswith("cd "):
            folder = operands(command[3:])
        elif parallel := _SIDE_BY_SIDE.search(command):
            given = ("".join(each) for each in _ARGUMENT.findall(command, parallel.end()))
            inner = (each if " " in each else f"npm run {each.removeprefix('npm:')}" for each in given)
            launches += [StartCommand(operands(each), line, "", folder, True) for each in inner]
        elif not _STARTS_NOTHING.match(command) and (words := operands(command)):
            launches.append(StartCommand(words, line, "", folder, bool(found[2])))
    return launches


def _pm2_app(start: str, step: str) -> str:
    """A pattern for an app whose keys come in any order. `step` matches a piece of it, with anything nested."""
    key = rf"(?={step}*?\b%s[\"']?[ \t]*:[ \t]*%s)"
    name, args = key % ("name", r"[\"'`]?(?P<name>[\w-]+)"), key % ("args", r"(?P<args>\[[^\]]*|[^,}\n]*)")
    return start + key % ("script", r"(?P<command>(?:\([^)\n]*|\$\{\w*\}|[^,}\n])*)") + f"{name}?{args}?"


_MANAGED = {
    r"(^|/)Procfile$": r"^[ \t]*(?P<name>[\w-]+):(?P<command>.*)",
    r"\.(conf|ini)(\.\w+)?$": r"^\[program:(?P<name>[\w.-]+)\].*(?:\n(?!\[).*)*?\n[ \t]*command[ \t]*[=:]"
    r"(?P<command>.*(?:\n[ \t]++(?!\w+[ \t]*=).+)*)|^[ \t]*(?:smart-)?attach-daemon2?[ \t]*=(?P<daemon>.*)",
    r"\.service$": r"^[ \t]*ExecStart[ \t]*=(?P<command>(?:\\\n|.)*)",
    r"(^|/)fly[\w.-]*\.toml$": r"^[ \t]*(?P<name>\w+)[ \t]*=[ \t]*[\"'](?P<command>.* .*)",
    r"\.(c?js|json)$": _pm2_app(r"\{", r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})"),
    r"\.ya?ml$": _pm2_app(r"^[ \t]*-(?= +\w+ *:)", r"(?:.|\n(?![ \t]*- +\w+ *:))"),
}
"""For the files of each process manager, a pattern that matches one process."""
_WORKING_FOLDER = re.compile(r"\b(?:directory|WorkingDirectory|cwd|chdir)[\"']?\s*[=:]\s*[\"']?([\w./-]+)")
_COMMENTS = {r"\.(conf|ini)(\.\w+)?$": r"[#;].*", r"\.(c?js|json)$": r"//.*|/\*(?s:.*?)(?:\*/|\Z)", "": r"#.*"}


def _managed(path: str, text: str) -> Iterator[StartCommand]:
    comment = next(pattern for files, pattern in _COMMENTS.items() if re.search(files, path))
    text = re.sub(rf"(?<!\S)(?:{comment})", lambda found: "\n" * found[0].count("\n"), text)
    entry = next(pattern for files, pattern in _MANAGED.items() if re.search(files, path))
    section = re.search(r"^\[processes\][^\[]*", text, re.MULTILINE) if path.endswith(".toml") else None
    start, end = section.span() if section else (0, 0 if path.endswith(".toml") else len(text))
    found = list(re.compile(entry, re.MULTILINE).finditer(text, start, end))
    for each, following in zip(found, (*found[1:], None), strict=False):
        said = each.groupdict()
        is_unit = "name" not in said
        name = basename(path).partition(".")[0].rstrip("@") if is_unit else said["name"] or ""
        folder = _WORKING_FOLDER.search(text, 0 if is_unit else each.start(), following.start() if following else end)
        command = operands(" ".join(said.get(key) or "" for key in ("command", "args", "daemon")))
        line = text.count("\n", 0, each.start("name") if said.get("name") else each.start()) + 1
        yield StartCommand(command, line, name, folder[1] if folder else "", True)


def _read_managed(path: str, text: str) -> ReaderResult[list[StartCommand]] | None:
    if basename(path) == "run":  # s6 and runit keep a folder for each process.
        name = basename(dirname(path))
        launches = [StartCommand(each.command, each.line, name, each.folder) for each in shell_commands(text)]
    else:
        launches = list(_managed(path, text))
    return ReaderResult(launches) if launches else None


def _read_script(path: str, text: str) -> ReaderResult[list[StartCommand]] | None:
    is_shell = path.endswith(".sh") or re.match(r"#!.*sh\b", text)
    return ReaderResult(shell_commands(text)) if is_shell else None


_MANAGER_FILES = re.compile(
    r"(^|/)(Procfile|fly[\w.-]*\.toml|(ecosystem|pm2)[\w.-]*\.(c?js|json|ya?ml))$|\.service$"
    r"|(supervisor|uwsgi|worker)[^.]*\.(conf|ini)(\.\w+)?$|(^|/)(s6[\w.-]*|services?(\.d)?|sv|runit)/[\w.-]+/run$"
)
_SCRIPT_FILES = re.compile(r"(start|entry|launch|run|serve|boot|worker|celery)[\w-]*(\.sh)?$")
PROCESS_MANAGER = Reader("processes", _MANAGER_FILES, _read_managed, takes_code=True, shape=list[StartCommand])
START_SCRIPT = Reader("start script", _SCRIPT_FILES, _read_script, shape=list[StartCommand])
