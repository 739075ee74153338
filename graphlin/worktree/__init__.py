"""The project on disk: where it is, which files it has, what they hold and when they change. Never written to."""
