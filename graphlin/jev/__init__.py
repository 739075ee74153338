"""The HTTP client for Jev, the hosted model that the optional classifier asks about unresolved calls."""
