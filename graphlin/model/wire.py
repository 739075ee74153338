"""The one converter between model values and JSON."""

from cattrs.preconf.msgspec import make_converter
from cattrs.strategies import configure_tagged_union

from graphlin.model.patch import OPERATION_TAGS, Operation

converter = make_converter()
configure_tagged_union(Operation, converter, tag_name="op", tag_generator=OPERATION_TAGS.__getitem__)
