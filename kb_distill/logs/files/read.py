"""Reads any log, a chunk at a time."""

import stat
from collections.abc import Mapping
from pathlib import Path

from kb_distill.errors import KbError
from kb_distill.logs.files.chunk import Chunk, Cursor
from kb_distill.logs.files.document import read_document
from kb_distill.logs.files.lines import CHECKED_OPENING, read_lines, resume
from kb_distill.logs.files.memories import read_memory
from kb_distill.logs.files.stream import NotReadableError, decoded

__all__ = ["Chunk", "Cursor", "read_chunk"]

BUFFER = 256 * 1024  # many lines are larger than the default
SQLITE_HEADER = b"SQLite format 3\0"


def read_chunk(path: Path, cursor: Cursor, fields: Mapping[str, str]) -> Chunk:
    """What follows the cursor. Call again with the chunk's own cursor while it says that there is more."""
    try:
        return _read(path, cursor, fields)
    except NotReadableError as error:
        raise KbError(f"Cannot read {path}: {error}.") from None
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or "it changed while it was being read"
        raise KbError(f"Cannot read {path}: {cause.lower()}.") from None


def _read(path: Path, cursor: Cursor, fields: Mapping[str, str]) -> Chunk:
    if path.suffix == ".md" and not path.exists():
        return Chunk(present=set())  # a memory that was deleted
    if not stat.S_ISREG(path.stat().st_mode):
        raise NotReadableError("it is not a regular file")
    if path.suffix == ".md" and (memory := read_memory(path)):
        return memory
    with path.open("rb", buffering=BUFFER) as file:
        if file.read(len(SQLITE_HEADER)) != SQLITE_HEADER:
            with decoded(file, verify=not cursor.midway) as stream:
                opening = stream.read(CHECKED_OPENING)
                cursor = resume(stream, opening, cursor)
                if cursor.offset == 0 and (document := read_document(stream, fields)):
                    return document
                # Reaching the offset means decoding all before it again. Growing chunks keep the total linear.
                least = 0 if stream is file else cursor.offset // 4
                return read_lines(stream, opening, cursor, fields, least)
    from kb_distill.logs.files.database import read_database

    return read_database(path, cursor, fields)
