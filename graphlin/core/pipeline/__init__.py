"""Runs the steps that turn source files into the graph's nodes and edges: extract, link, recognise and assemble."""
