"""Reads which root fields the operations of a GraphQL document ask for."""

import re
from typing import NamedTuple

from graphlin.core.facts.readers import Reader, ReaderResult

GRAPHQL = "graphql"
_KEYWORDS = ("query", "mutation", "subscription")
_OPERATION = re.compile(r"^[ \t]*(?:(?:query|mutation|subscription)\b(?![ \t]*:)|\{)", re.MULTILINE)
_TOKEN = re.compile(
    r'""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"|#[^\n]*|(?:\.\.\.\s*(?:on\s+)?|[@$])\w*|\w+(?:\s*:)?|[{}()]', re.DOTALL
)


class DocumentOperation(NamedTuple):
    """One query, mutation or subscription. Its fields are named like `Query.books`."""

    name: str
    line: int
    fields: list[str]


def operations_in(text: str) -> list[DocumentOperation]:
    operations: list[DocumentOperation] = []
    header: list[str] = []
    root, braces, brackets, line, counted = "", 0, 0, 1, 0
    for found in _TOKEN.finditer(text) if _OPERATION.search(text) else ():
        token = found[0]
        brackets += (token == "(") - (token == ")")
        if brackets:
            continue
        if token == "{" and not braces:
            keyword, name = [*(header or ["query"]), ""][:2]
            root, header = keyword.capitalize() if keyword in _KEYWORDS else "", []
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            operations.append(DocumentOperation(name, line, []))
        braces += (token == "{") - (token == "}")
        if token.isidentifier() and not braces:
            header.append(token)
        elif token.isidentifier() and braces == 1 and root and not token.startswith("__"):
            operations[-1].fields.append(f"{root}.{token}")
    return [each for each in operations if each.fields]


def _read(_path: str, text: str) -> ReaderResult[list[DocumentOperation]] | None:
    return ReaderResult(found) if (found := operations_in(text)) else None


DOCUMENT = Reader("graphql document", re.compile(r"\.(graphql|gql)$"), _read, shape=list[DocumentOperation])
