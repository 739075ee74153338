"""The projects in the data folder: which state belongs to which, how it follows them, and when it is removed."""
