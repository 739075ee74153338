"""HTTP routes, with every prefix applied."""
