"""Computes the boxes and arrows that the viewer draws. Their positions are left to the viewer."""
