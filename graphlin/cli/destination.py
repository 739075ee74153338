"""What `send_source` lets out, and where to."""

import json

from graphlin.daemon.client import running_daemon
from graphlin.jev.endpoint import configured_endpoint
from graphlin.worktree.project import Project


def disclosure(project: Project) -> str:
    """A daemon that is running sends by its own environment, so it is the one to ask."""
    client = running_daemon(project)
    url = json.loads(client.request("/api/ask/destination"))["url"] if client else configured_endpoint().url
    return (
        f"Snippets of this project's source will be sent to the classifier at {url}: the functions in which the "
        "parser left a call open, their imports, and the names of the project's services and stores. That happens "
        "when a file changes or an agent reads it. Secrets that the local filter finds are redacted, and credential "
        "files are never read. `graphlin classify --dry-run` shows the requests."
    )
