"""Writes the console's files in the data folder."""

import os
import tempfile
from pathlib import Path

import msgspec

from controller.journal.folder import sync_folder


def save_privately(path: Path, content: msgspec.Struct) -> None:
    """Replace the file whole or not at all. Only the folder's owner can read it, even if root wrote it."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            if os.geteuid() == 0:
                folder = path.parent.stat()
                os.fchown(descriptor, folder.st_uid, folder.st_gid)
            file.write(msgspec.json.format(msgspec.json.encode(content)) + b"\n")
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)
