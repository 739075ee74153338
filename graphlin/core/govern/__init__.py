"""The logic that holds changes to a project's architecture rules: checking them, agents' tasks, and the gate."""
