"""Lists the three sources that put nodes and edges on the map: the parser, recorded facts and the classifier."""

from graphlin.workspace.sources import ClaimSource
from graphlin.workspace.sources.jev import ClassifiedSource
from graphlin.workspace.sources.parsed import ParsedSource
from graphlin.workspace.sources.recorded import RecordedSource

SOURCES: tuple[type[ClaimSource], ...] = (ParsedSource, RecordedSource, ClassifiedSource)
