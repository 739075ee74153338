"""The graph: how claims are merged into it, how patches change it, and how it is read."""
