"""Builds the tools' JSON schemas, and checks an agent's arguments against them."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from graphlin.model.errors import UserError

Schema = Mapping[str, Any]
Arguments = Mapping[str, Any]
"""A tool's arguments, once they are known to fit its schema."""

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
WHOLE: Schema = {"type": "integer", "minimum": 1}
PAGE: Schema = {"page": WHOLE}
SELECTOR: Schema = {**TEXT, "description": "A name, id, KIND:NAME, FILE:LINE or path:GLOB"}

_MAX_FAULTS = 5
_MAX_FAULT_LENGTH = 300


def fields(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def many(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(words: Iterable[str]) -> Schema:
    return {**TEXT, "enum": list(map(str, words))}


def checked(arguments: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    tidy: dict[str, Any] = _tidied(arguments, schema)
    if faults := [_fault(error) for error in Draft202012Validator(_closed(schema)).iter_errors(tidy)]:
        raise UserError(f"{'; '.join(faults[:_MAX_FAULTS])}. Correct the arguments and call again")
    return tidy


def _tidied(value: Any, schema: Schema) -> Any:
    """Correct agents' common slips in a tool's arguments: nulls, lists or numbers as text, and miswritten choices."""
    if isinstance(value, str) and schema.get("type") in ("array", "object", "integer", "boolean"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str) and (word := re.sub("[ -]", "_", value.lower())) in schema.get("enum", ()):
        return word
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, list) and "items" in schema:
        return [_tidied(item, schema["items"]) for item in value]
    if isinstance(value, dict) and "properties" in schema:
        return {
            key: _tidied(item, schema["properties"].get(key, {})) for key, item in value.items() if item is not None
        }
    return value


def _closed(schema: Schema) -> Schema:
    """Make a schema refuse unknown keys. Saying so in the schemas that agents are shown would only cost tokens."""
    if "items" in schema:
        return {**schema, "items": _closed(schema["items"])}
    if "properties" in schema:
        properties = {key: _closed(inner) for key, inner in schema["properties"].items()}
        return {**schema, "properties": properties, "additionalProperties": False}
    return schema


def _fault(error: ValidationError) -> str:
    message = error.message
    if len(message) > _MAX_FAULT_LENGTH:
        message = f"{message[:60]}…{message[60 - _MAX_FAULT_LENGTH :]}"
    if error.validator == "additionalProperties" and isinstance(error.schema, Mapping):
        message += f", the keys are {', '.join(error.schema['properties'])}"
    where = error.json_path.removeprefix("$").removeprefix(".")
    return f"{where}: {message}" if where else message
