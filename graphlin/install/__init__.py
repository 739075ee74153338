"""Connects agent hosts to Graphlin: their settings, their plugin packages, and the check of both."""
