"""The types in which a file's facts are stated. Walkers and readers write them, and linking reads them."""
