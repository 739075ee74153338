"""Fills in variables such as `${HOST:-db}`, as Compose does in its files and Docker in a Dockerfile."""

import re
from collections.abc import Mapping

from graphlin.core.privacy import holds_secret
from graphlin.core.system.strings import HOLE

_TOKEN = re.compile(r"[$\\]\$|\$([A-Za-z_]\w*+)|\$\{(\w++)(:?[-+?])?|\{|\}")


def substituted(text: str, variables: Mapping[str, str]) -> str:
    """Replace each variable by its value, else by its default, else by `{}`. `$$` becomes `$`, for the container."""
    held = [""]
    opened: list[re.Match[str]] = []
    position = 0
    for token in _TOKEN.finditer(text) if "$" in text else ():
        held[-1] += text[position : token.start()]
        position = token.end()
        if token[1]:
            held[-1] += _value(token[1], "", "", variables)
        elif token[2] or token[0] == "{":
            opened.append(token)
            held.append("")
        elif token[0] == "}" and opened:
            start, inside = opened.pop(), held.pop()
            held[-1] += _value(start[2], start[3] or "", inside, variables) if start[2] else f"{{{inside}}}"
        else:
            held[-1] += token[0][-1]
    return held[0] + (HOLE if opened else text[position:])


def _value(name: str, operator: str, word: str, variables: Mapping[str, str]) -> str:
    value = variables.get(name, HOLE)
    is_empty = operator.startswith(":") and not value
    if operator.endswith("-") and (is_empty or value == HOLE):
        value = word
    elif operator.endswith("+") and value != HOLE:
        value = "" if is_empty else word
    elif word and not operator:  # As in `${NAME#prefix}`.
        value = HOLE
    return f"{{{name}}}" if holds_secret(name, value) else value
