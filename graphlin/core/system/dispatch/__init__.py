"""Joins the code that sends a message or an event within one process to the handlers that it runs."""
