"""What files say of caches and messages."""

from attrs import frozen

from graphlin.core.system.data.clients import Connection
from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialStrings
from graphlin.model.graph import Relation


@frozen
class Use:
    origin: Origin
    relation: Relation
    connection: Connection
    topics: PartialStrings = ()
    """With none that is known, the edge goes to the broker or store itself."""
    if_configured: bool = False
