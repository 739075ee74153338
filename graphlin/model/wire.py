"""The one place where values become JSON, and JSON becomes values."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import msgspec
from cattrs.gen import make_dict_unstructure_fn
from cattrs.preconf.msgspec import make_converter

from graphlin.model.errors import UserError
from graphlin.model.patch import OPERATION_TAGS, OPERATIONS, Operation

T = TypeVar("T")


class RawJson(bytes):
    """JSON that is encoded already, such as a whole graph from the reducer. It passes through unchanged."""


class OmitsDefaults:
    """A base for attrs classes whose JSON leaves out each field that has its default value."""

    __slots__ = ()


converter = make_converter(detailed_validation=False)  # Its hooks take half as long to build.
# The tagged-union strategy of cattrs builds its hooks at once, which would cost every command 12 ms.
converter.register_structure_hook(Operation, lambda data, _: converter.structure(data, OPERATIONS[data["op"]]))
converter.register_unstructure_hook(Operation, lambda op: {**converter.unstructure(op), "op": OPERATION_TAGS[type(op)]})
converter.register_unstructure_hook_factory(
    lambda shape: isinstance(shape, type) and issubclass(shape, OmitsDefaults),
    lambda shape: make_dict_unstructure_fn(shape, converter, _cattrs_omit_if_default=True),
)


def to_json(value: object) -> bytes:
    return value if isinstance(value, RawJson) else converter.dumps(value)


def from_json(content: bytes, shape: type[T]) -> T:
    """Decode JSON that Graphlin wrote itself."""
    return shape(content) if shape is RawJson else converter.loads(content, shape)  # type: ignore[call-arg]


def fast_decoder(shape: type[T]) -> Callable[[bytes | str], T]:
    """Make a decoder for JSON that comes in bulk. It skips the converter's hooks, and is ten times as fast."""
    return msgspec.json.Decoder(shape).decode


def parse_params(data: Mapping[str, Any], shape: type[T]) -> T:
    """Check a caller's parameters against their attrs class. Numbers and booleans may come as text."""
    try:
        # The converter itself would take "false" for true, and knows nothing of the bounds in `Meta`.
        return msgspec.convert(data, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UserError(f"A parameter is wrong ({error}); correct it and ask again") from None
