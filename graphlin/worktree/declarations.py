"""Reads what a project declares about its files, such as which are generated."""

from collections.abc import Iterable
from contextlib import suppress

from graphlin.core.config import MAX_CONFIG_BYTES, Config
from graphlin.core.declarations import Declarations
from graphlin.core.text import decode_text
from graphlin.model.policy import Policy
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable


def read_declarations(files: FileReader, paths: Iterable[str], config: Config, policy: Policy) -> Declarations:
    """`paths` are all the files of the project, on disk or at a commit, which `files` reads."""

    def text_of(path: str) -> str:
        with suppress(Missing, Unavailable, NeverRead):
            return decode_text(files.read(path, MAX_CONFIG_BYTES)) if policy.read_source else ""
        return ""

    return Declarations(config.files, paths, text_of)
