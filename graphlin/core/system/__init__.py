"""Builds the system view: services, routes, tables and queues, from the code graph and the deployment files."""
