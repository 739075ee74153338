"""The environment variables that a host must pass to the MCP server, which starts the daemon and opens the browser.

Several hosts pass on only what their settings name. Those settings hold the names alone, never a value.
"""

from collections.abc import Mapping

PASSED_ON = (
    # Where the state is, and git's own settings.
    *("GRAPHLIN_DATA_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"),
    # The classifier, and the way to it.
    *("TYPESAFE_API_KEY", "TYPESAFE_BASE_URL", "TYPESAFE_DEFAULT_MODEL", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy"),
    # The desktop, and the editor that opens links for a remote terminal.
    *("BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"),
    *("XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS", "VSCODE_IPC_HOOK_CLI"),
)
REFERENCES = {name: f"${{{name}}}" for name in PASSED_ON}
"""An `env` table for a host that replaces `${NAME}` with the value that it has itself."""


def unset_variables(environment: Mapping[str, str]) -> list[str]:
    """List the variables that a host passed on without having them. One gives an empty value, another `${NAME}`."""
    return [name for name, reference in REFERENCES.items() if environment.get(name) in ("", reference)]
