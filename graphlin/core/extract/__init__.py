"""What every language builds on to walk a syntax tree into facts."""
