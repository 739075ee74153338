"""Records what each coding agent did, from the events that its hooks report."""
