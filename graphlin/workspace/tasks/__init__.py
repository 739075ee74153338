"""Tasks, in which an agent edits files through Graphlin, which enforces the rules and runs the project's checks."""
