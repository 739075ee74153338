"""What files say of caches and messages."""

from attrs import frozen

from graphlin.core.system.data.clients import Connection
from graphlin.core.system.phrases import Phrases
from graphlin.core.system.scene import Spot
from graphlin.model.graph import Relation


@frozen
class Use:
    spot: Spot
    relation: Relation
    connection: Connection
    topics: Phrases = ()
    """With none that is known, the edge goes to the broker or store itself."""
    if_configured: bool = False
