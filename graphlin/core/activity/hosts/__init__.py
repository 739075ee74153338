"""One module a host. Each has `events(payload)`, and `HOOKS`: the events that Graphlin asks that host to send."""
