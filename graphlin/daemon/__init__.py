"""The daemon, which keeps a project's map live and serves it over HTTP, and the client that talks to it."""
