"""The data classes that hold the results of commands and requests, to be printed as text or sent as JSON."""
