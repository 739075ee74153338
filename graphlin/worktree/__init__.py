"""The project on disk: where it is, what its files hold and when they change. Only a task's patch writes to it."""
