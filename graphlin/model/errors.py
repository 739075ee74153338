"""The error that the command line, the MCP server and the viewer show to a person."""


class UserError(Exception):
    """Bad input or a state the user can mend. The message is one line: the cause, then the remedy."""
