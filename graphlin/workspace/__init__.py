"""One project's map and all that can be done with it. The same synchronous code serves the daemon and commands."""
