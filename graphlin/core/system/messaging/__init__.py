"""Caches, queues and topics."""
