"""The logic of the optional classifier: what to ask the Jev model about unresolved calls, and what to draw."""
