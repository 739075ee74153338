"""Graphs and answers as text: diagrams, and reports for a terminal."""
