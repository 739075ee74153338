"""The graph: its reducer, the claims merged into it, and questions asked of it."""
