"""Recorded facts: checking their anchors, following the code, and what they claim on the map."""
