"""Java."""

from posixpath import basename

from graphlin.core.languages.java.manifests import READERS
from graphlin.core.languages.language import Language


def _file_names(path: str) -> tuple[tuple[str, str], ...]:
    """A skipped file is known by its name alone, which is its class's."""
    return ((f"java file {basename(path)}", path),)


JAVA = Language(__name__, {".java": "java"}, READERS, _file_names)
