"""Finds the mistakes in `graphlin.toml` that leave the map running, but stop `check` or tasks from working."""

from graphlin.core.config import Config
from graphlin.core.govern.checks import parse_checks
from graphlin.core.govern.rules import parse_rules
from graphlin.model.errors import UserError


def config_faults(config: Config) -> list[str]:
    faults = []
    for parse in (lambda: parse_rules(config.rules), lambda: parse_checks(config.checks)):
        try:
            parse()
        except UserError as error:
            faults.append(str(error))
    return faults
