"""Outgoing HTTP, followed to the service and, where the path is known, the route."""
