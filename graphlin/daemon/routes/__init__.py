"""One module a group of HTTP routes, each with a Quart blueprint named `routes`."""
