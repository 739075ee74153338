"""The HTTP routes. Each module has a Quart blueprint named `routes`, which `daemon.app` registers."""
