"""The `graphlin` command line. Each command parses its options, calls a use case and prints the answer."""
