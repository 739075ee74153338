"""Finds jobs: the handlers of queues and the code that runs on a schedule, with who enqueues each."""
