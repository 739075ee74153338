"""Pictures of the graph, computed from it. Nothing here knows a coordinate."""
