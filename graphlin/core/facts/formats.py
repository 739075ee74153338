"""Parses JSON, TOML and XML for the readers. Each parser remembers its last text, which two readers may share."""

import json
import re
import tomllib
from contextlib import suppress
from functools import cache, lru_cache
from typing import TypeVar
from xml.etree import ElementTree

import msgspec
import pyjson5

from graphlin.core.facts.readers import Malformed

S = TypeVar("S", bound=msgspec.Struct)

_fields = cache(msgspec.structs.fields)


@lru_cache(1)
def parse_json(text: str) -> object:
    """Parse JSON, which may have comments and trailing commas."""
    try:
        try:
            document = json.loads(text)
        except ValueError:
            document = pyjson5.decode(text)
        msgspec.json.encode(document)
    except UnicodeEncodeError:
        raise Malformed("malformed JSON: an escape names half a character") from None
    except pyjson5.Json5EOF:
        raise Malformed("malformed JSON: it ends too soon") from None
    except pyjson5.Json5Exception as error:
        near = re.search(r"near (\d+)", error.message or "")
        raise Malformed("malformed JSON", text.count("\n", 0, int(near[1]) - 1) + 1 if near else 1) from None
    return document


@lru_cache(1)
def parse_toml(text: str) -> object:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        line = re.search(r"at line (\d+), column \d+\)$", str(error))
        raise Malformed("malformed TOML", int(line[1]) if line else 1) from None


@lru_cache(1)
def parse_xml(text: str) -> ElementTree.Element:
    """Parse XML and give its root, with no namespace on any tag."""
    if "<!ENTITY" in text:  # A few nested entities can expand to gigabytes.
        raise Malformed("XML that declares entities", None)
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise Malformed("malformed XML", error.position[0]) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def typed(document: object, shape: type[S]) -> S:
    """Convert a parsed document to a struct. A key with a value of the wrong type counts as absent."""
    values = {}
    for field in _fields(shape):
        if isinstance(document, dict) and field.encode_name in document:
            value, is_struct = document[field.encode_name], isinstance(field.type, msgspec.StructMeta)
            with suppress(msgspec.ValidationError):
                values[field.name] = typed(value, field.type) if is_struct else msgspec.convert(value, field.type)
    return shape(**values)
