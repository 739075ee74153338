"""Follows what some code runs, down to the tables, topics and outside services that it reaches."""
