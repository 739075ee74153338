"""Carries out the hosts' descriptors: edits their settings, writes their plugin packages, and checks both."""
