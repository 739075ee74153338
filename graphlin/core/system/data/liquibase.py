"""Reads the changes to tables and columns in a Liquibase change log, in XML or YAML."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.data.ddl import ColumnChange, SchemaStep
from graphlin.core.system.data.naming import in_schema
from graphlin.core.system.data.schemas import line_finder, without_xml_comments
from graphlin.core.system.deployment.documents import YamlNode, read_documents

_XML_ELEMENT = re.compile(r"<(\w++)\s([^<>]*+)>")
_XML_ATTRIBUTE = re.compile(r"\b(\w++)\s*=\s*[\"']([^\"']*+)")
_NAME = re.compile(r"\w++(?=[(,]|\Z)")
"""Matches a name, even the first of a list or one in a reference such as `users(id)`."""

_Element = tuple[str, list[tuple[str, str]], int]
"""An element's kind, its attributes and its line."""


def _xml_elements(text: str) -> Iterator[_Element]:
    line_at = line_finder(text)
    for found in _XML_ELEMENT.finditer(text):
        yield found[1], _XML_ATTRIBUTE.findall(found[2]), line_at(found.start())


def _yaml_elements(kind: str, node: YamlNode) -> Iterator[_Element]:
    """List a YAML tree as XML would have it: each mapping is an element, whose scalars are its attributes."""
    for item in node.items:
        if attributes := [(key, value.text) for key, value in item.entries.items() if value.text]:
            yield kind, attributes, item.line
        for key, value in item.entries.items():
            yield from _yaml_elements(key, value) if key != "rollback" else ()


def _read(path: str, text: str) -> ReaderResult[list[SchemaStep]] | None:
    if path.endswith(".xml"):
        elements = _xml_elements(without_xml_comments(text))
    else:
        documents = read_documents(text) if "databaseChangeLog" in text else ()
        elements = (each for document in documents for each in _yaml_elements("", document))
    steps: list[SchemaStep] = []
    holder = column = ""
    """The table whose columns are being listed, and the last of those."""
    for kind, attributes, line in elements:
        given = defaultdict(str, ((key, name[0]) for key, value in attributes if (name := _NAME.match(value))))
        schema = given["schemaName"] or given["baseTableSchemaName"]
        table = in_schema(schema, given["tableName"] or given["baseTableName"])
        if kind in ("column", "constraints"):
            table, column = holder, given["name"] or column
        else:
            holder = table if kind in ("createTable", "addColumn") else ""
        renamed = in_schema(schema, given["oldTableName"]), in_schema(schema, given["newTableName"])
        if names := {"createTable": ("", table), "dropTable": (table, ""), "renameTable": renamed}.get(kind):
            steps.append((*names, line, ()))
        elif table and (change := _column_change(kind, given, column)) and any(change):
            steps.append((table, table, line, (change,)))
    return ReaderResult(steps) if steps else None


def _column_change(kind: str, given: Mapping[str, str], column: str) -> ColumnChange | None:
    target = in_schema(given["referencedTableSchemaName"], given["referencedTableName"] or given["references"])
    return {
        "column": ColumnChange(after=column),
        "constraints": ColumnChange("", column, target, given["foreignKeyName"]) if target else None,
        "dropColumn": ColumnChange(given["columnName"]),
        "renameColumn": ColumnChange(given["oldColumnName"], given["newColumnName"]),
        "addForeignKeyConstraint": ColumnChange("", given["baseColumnNames"], target, given["constraintName"]),
        "dropForeignKeyConstraint": ColumnChange(constraint=given["constraintName"]),
    }.get(kind)


LIQUIBASE = Reader(
    "schema", re.compile(r"(liquibase|[cC]hange[lL]ogs?)[^\n]*\.(xml|ya?ml)$"), _read, shape=list[SchemaStep]
)
