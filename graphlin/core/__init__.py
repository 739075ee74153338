"""Pure logic: no I/O, clock, randomness or Trio."""
