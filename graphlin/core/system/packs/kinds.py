"""Every kind of rule that a pack may hold, by the name of its TOML table."""

from graphlin.core.system.own_libraries import OwnLibrary
from graphlin.core.system.technologies import Technology

KINDS: dict[str, type] = {
    "library": OwnLibrary,
    "technology": Technology,
    # Routes and requests.
    # Settings.
    # Tables.
    # Messaging.
    # Deployment.
}
