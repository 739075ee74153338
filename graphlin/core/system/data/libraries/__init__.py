"""One table of rules for each ecosystem."""
