"""Shared tools for turning any language's source into facts: error-tolerant parsing, scopes and the base walker."""
