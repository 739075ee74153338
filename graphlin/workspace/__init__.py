"""The use cases, synchronous. The same code serves the daemon and one-shot commands."""
