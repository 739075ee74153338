"""Finds the code that uses caches and message brokers, and the queues and topics that it names."""
