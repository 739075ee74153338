"""Talking to Jev, the classifier, over HTTP."""
