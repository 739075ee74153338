"""Reads and replaces a host's files, and keeps the receipt that lets an uninstall leave no trace."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from attrs import define, field

from graphlin.model.errors import UserError
from graphlin.model.wire import from_json
from graphlin.store.database import DECODE_ERRORS

BOM = "\ufeff"
MAX_SETTINGS_BYTES = 64 << 20
_FORMAT = 1


@define
class InstallReceipt:
    """The files that installs created and the empty values that they filled. It holds no setting of the user's."""

    format: int = _FORMAT
    created: set[str] = field(factory=set)
    blanks: dict[str, dict[str, str]] = field(factory=dict)


def read_receipt(path: Path) -> InstallReceipt:
    """Load the receipt, or an empty one. With that an uninstall still works, but may leave an empty file."""
    try:
        return from_json(path.read_bytes(), InstallReceipt)
    except (OSError, *DECODE_ERRORS):
        return InstallReceipt()


def read_text(path: Path) -> str | None:
    """Read a settings file exactly, line ends included, or give None if there is no file."""
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > MAX_SETTINGS_BYTES):
            raise UserError(f"{path} is not a file of at most {MAX_SETTINGS_BYTES >> 20} MiB; move it away")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8; save it as UTF-8, and try again") from None
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}); mend that, and try again") from None


def write_text(path: Path, text: str) -> None:
    """Replace a file atomically, following any link and keeping its mode. A new file is private."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".graphlin-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
