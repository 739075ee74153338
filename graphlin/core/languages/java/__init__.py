"""Registers Java: its file suffix and the readers of its build files."""

from posixpath import basename

from graphlin.core.languages.java.manifests import READERS
from graphlin.core.languages.language import Language


def _file_names(path: str) -> tuple[tuple[str, str], ...]:
    """Give a file's entry for the project-wide index, so `Order.java` shows that `Order` exists even if unparsed."""
    return ((f"java file {basename(path)}", path),)


JAVA = Language(__name__, {".java": "java"}, READERS, _file_names)
