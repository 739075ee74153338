"""Connects coding agents to Graphlin: edits their settings, writes their plugin packages, and checks both."""
