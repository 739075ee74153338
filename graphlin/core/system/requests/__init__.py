"""Finds outgoing HTTP requests, and follows each to the service and, where the path is known, the route."""
