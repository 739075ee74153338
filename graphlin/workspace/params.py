"""The parameters of a question or action, from a JSON body or a query string."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from graphlin.model.errors import UserError

T = TypeVar("T")

Params = Mapping[str, Any]


def parse_params(params: Params, shape: type[T]) -> T:
    """`shape` is an attrs class. Numbers and booleans may come as text."""
    try:
        return msgspec.convert(params, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UserError(f"A parameter is wrong ({error}); correct it and ask again") from None
