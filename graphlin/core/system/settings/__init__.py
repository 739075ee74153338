"""Finds how code reads its settings, and draws the links between parts that configuration shows."""
