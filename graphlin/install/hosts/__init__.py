"""One module a host: where its settings are, and what Graphlin puts there."""

from graphlin.install.hosts import claude, codex, gemini, hermes, kiro

HOSTS = {module.HOST.name: module.HOST for module in (claude, codex, gemini, hermes, kiro)}
