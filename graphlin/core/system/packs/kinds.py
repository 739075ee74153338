"""Every kind of rule that a pack may hold, by the name of its TOML table."""

from graphlin.core.system.own_libraries import OwnLibrary
from graphlin.core.system.requests import rules as http
from graphlin.core.system.technologies import Technology

KINDS: dict[str, type] = {
    "library": OwnLibrary,
    "technology": Technology,
    # Routes and requests.
    "http.request": http.RequestRule,
    "http.client": http.HttpClientRule,
    "http.base_property": http.BasePropertyRule,
    "http.interface": http.HttpInterfaceRule,
    "http.annotation": http.RequestAnnotationRule,
    "http.generated_client": http.GeneratedClientRule,
    # Settings.
    # Tables.
    # Messaging.
    # Deployment.
}
