"""A live, evidence-backed architecture map of a repository."""
