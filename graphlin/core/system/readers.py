"""The readers of deployment and schema files."""

from graphlin.core.extract.readers import Reader

SYSTEM_READERS: tuple[Reader, ...] = ()
