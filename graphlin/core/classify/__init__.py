"""What to ask Jev about the calls that linking left open, and what its answers may put on the map."""
