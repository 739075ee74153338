"""Reads the configuration files by which an ORM is told how to name tables."""

import re

from graphlin.core.facts.formats import parse_json
from graphlin.core.facts.readers import Reader, ReaderResult

SEQUELIZE_SWITCHES = ("freezeTableName", "underscored")


def _read_sequelize(path: str, text: str) -> ReaderResult[list[bool]] | None:
    document = parse_json(text) if '"define"' in text else None
    for section in (document, *document.values()) if isinstance(document, dict) else ():
        if isinstance(section, dict) and isinstance(options := section.get("define"), dict):
            return ReaderResult([options.get(name) is True for name in SEQUELIZE_SWITCHES])
    return None


SEQUELIZE = Reader("sequelize", re.compile(r"(^|/)(config|database)\.json$"), _read_sequelize, shape=list[bool])
PERSISTENCE = Reader("persistence", re.compile(r"META-INF/persistence\.xml$"), lambda path, text: ReaderResult(True))
