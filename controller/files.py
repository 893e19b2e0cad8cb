"""The text files that people write: read however their editor saved them, and replaced whole."""

import codecs
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from controller.errors import UserError

TOML_LIMIT = 256 * 1024
# UTF-32 goes first, because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def read_text(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes, with plain newlines and no byte order mark."""
    return decode_text(read_bytes(path, limit), str(path), limit)


def read_bytes(path: Path, limit: int) -> bytes:
    """One byte past `limit` at most, which is enough for `decode_text` to refuse."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except FileNotFoundError:
        raise UserError(f"{path} does not exist. Check the file's name and folder.") from None
    except IsADirectoryError:
        raise UserError(f"{path} is a folder. Name the file itself.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Check its path and permissions.") from None
    except ValueError:
        raise UserError(f"{str(path)!r} cannot be the name of a file. Type it again.") from None


def decode_text(data: bytes, source: str, limit: int) -> str:
    """As `read_text`, for bytes that came from elsewhere. Errors name `source`."""
    if len(data) > limit:
        raise UserError(f"{source} is over the limit of {limit:,} bytes. Check that it is the right file.")
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            # Files that were joined keep a mark at each seam, and DOS tools end a file with Ctrl-Z.
            return re.sub("\r*\n|\r", "\n", text.replace("\ufeff", "").removesuffix("\x1a"))
    raise UserError(f"{source} is not a text file. Save it as plain text in UTF-8.")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, TOML_LIMIT)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(_explain(path, text, str(error))) from None
    except (RecursionError, ValueError):
        raise UserError(f"{path} has a value that is too long or too deeply nested. Shorten it.") from None


def replace_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replace a file whole or not at all, and have it on disk before returning.

    Even when root writes it, it belongs to whoever had the old file or its folder, such as the service.
    """
    import tempfile  # A table that writes no file does not pay for it.

    target = path.resolve()
    try:
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                model = (target if target.exists() and not private else target.parent).stat()
                os.fchmod(descriptor, 0o600 if private else model.st_mode & 0o664)
                if os.geteuid() == 0:
                    os.fchown(descriptor, model.st_uid, model.st_gid)
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
        sync_folder(target.parent)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Check the folder and the disk.") from None


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows itself by the zero half of its first character.
    if data[1:2] == b"\0":
        return ("utf-16-le",)
    if data[:1] == b"\0":
        return ("utf-16-be",)
    return ("utf-8", "cp1252")


def _explain(path: Path, text: str, complaint: str) -> str:
    """Never quotes the line, which may hold a secret."""
    lines = text.rstrip("\n").split("\n")
    position = re.search(r"\(at line (\d+)", complaint)
    number = min(int(position[1]), len(lines)) if position else len(lines)
    cause = complaint.rpartition(" (at ")[0][:120]
    return f"{path}, line {number}, is not valid TOML: {cause}. {_cure(lines[number - 1], cause)}"


def _cure(line: str, cause: str) -> str:
    if "twice" in cause or "overwrite" in cause:
        return "Give each key and each [section] only once."
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return 'Replace the curly quotes with straight ones (").'
    if re.search("[\u00a0\u2000-\u200b\u202f\u3000]", line):
        return "The line holds a special space, as pasted text often does: type it again."
    if "\\" in line:
        return "Put text that has a backslash in single quotes."
    return 'Write [section], key = "text" or key = 1000, one to a line.'
