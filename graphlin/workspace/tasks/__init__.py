"""Governed work: tasks, patches under a token, checks that Graphlin runs itself, and the gate."""
