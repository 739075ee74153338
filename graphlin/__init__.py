"""A live, evidence-backed architecture map of a repository."""

__version__ = "0.1.0"
