"""From a file to facts, and from facts to claims. Only this package names both languages and recognisers."""
