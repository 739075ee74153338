"""Sets up the daemon's log, which is bounded in size and has secrets redacted."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from graphlin.core.privacy import redact
from graphlin.daemon.client import LOG_FILE

MAX_LOG_BYTES = 1 << 20


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def start_log(state_dir: Path) -> None:
    file = RotatingFileHandler(state_dir / LOG_FILE, maxBytes=MAX_LOG_BYTES, backupCount=1, delay=True)
    file.setFormatter(_Redacting("%(asctime)s %(name)s %(message)s"))
    terminal = logging.StreamHandler()
    terminal.setFormatter(_Redacting())
    # A full disk must not turn each record into a second error.
    logging.raiseExceptions = False
    logging.basicConfig(handlers=[terminal, file], level=logging.WARNING, force=True)
