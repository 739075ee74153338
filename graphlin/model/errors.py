"""The errors that the command line, the MCP server and the viewer show to a person."""


class UserError(Exception):
    """Bad input or a state the user can mend. The message is one line: the cause, then the remedy."""


class ScanUnconfirmed(UserError):
    """Raised instead of scanning a folder that is probably no project. On a terminal, the user is asked."""

    def __init__(self, cause: str) -> None:
        remedy = "choose a project's folder with --project, or run `graphlin scan --yes` there to map all of it"
        super().__init__(f"{cause}, so it is not scanned unasked; {remedy}")
        self.cause = cause
