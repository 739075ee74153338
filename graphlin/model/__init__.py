"""The immutable values that every other package shares. They hold no logic beyond a few derived properties."""
