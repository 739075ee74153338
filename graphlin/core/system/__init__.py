"""From the code graph and the deployment files to services, routes, tables and queues."""
