"""Reads JSON Lines from a cursor onwards."""

from collections.abc import Mapping
from copy import deepcopy
from typing import BinaryIO
from zlib import crc32

from kb_distill.logs.fields.jsontext import BLANK, parse_line
from kb_distill.logs.fields.state import State
from kb_distill.logs.files import limits
from kb_distill.logs.files.chunk import CHUNK_RECORDS, Chunk, Cursor
from kb_distill.logs.files.stream import NotReadableError
from kb_distill.logs.formats.lean import lean_record

CHUNK_BYTES = 64 * limits.MB
WHOLE_CONVERSATION = 50_000  # observations; real ones hold a few thousand at most
CHECKED_OPENING = limits.MB
OPENERS = (b"{", b"[", b'"')
BAD_OPENING_LINES = 1_000  # a file with so many before its first record is no log


def resume(stream: BinaryIO, opening: bytes, cursor: Cursor) -> Cursor:
    """A cursor to move: a copy of this one, or one at the top if the log has been rewritten or must be read whole."""
    stream.seek(cursor.offset - cursor.last_size)
    if _check(opening, cursor.offset, stream.read(cursor.last_size)) != cursor.check:
        return Cursor()
    if cursor.from_top and not cursor.midway:
        return Cursor(reported=cursor.offset)
    return deepcopy(cursor)


def _check(opening: bytes, offset: int, last_line: bytes) -> int:
    return crc32(last_line, crc32(opening[:offset]))


def read_lines(stream: BinaryIO, opening: bytes, cursor: Cursor, fields: Mapping[str, str], least: int) -> Chunk:
    """Moves the cursor over one chunk, of at least `least` bytes if the log has them."""
    chunk = Chunk(cursor=cursor)
    state = cursor.state
    start = cursor.offset
    last = None
    is_log = start > 0
    cause: str | None
    stream.seek(start)
    while not chunk.more and (line := stream.readline(limits.LINE)):
        size = len(line)
        number = cursor.line + 1
        if size == limits.LINE and not line.endswith(b"\n"):
            line, size = _skip_rest(stream, line)
            value = None
            cause = f"longer than {limits.LINE // limits.MB} MB"
        else:
            value, cause = _parse(line, state)
            if cause and not line.endswith(b"\n") and (is_log or line.lstrip(BLANK).startswith(OPENERS)):
                break  # still being written
        cursor.offset += size
        if line.endswith(b"\n"):
            cursor.line += 1
        last = line
        if value is not None:
            chunk.add(value, number, state, fields)
            is_log = True
        elif cause and cursor.offset > cursor.reported:
            chunk.bad_lines.append((number, cause))
            if not is_log and len(chunk.bad_lines) == BAD_OPENING_LINES:
                break
        chunk.more = is_log and _is_full(chunk, cursor.offset - start, least)
    if chunk.bad_lines and not is_log:
        number, cause = chunk.bad_lines[0]
        raise NotReadableError(f"it holds no JSON record (line {number} is {cause})")
    chunk.close(state)
    if last is not None:
        cursor.check = _check(opening, cursor.offset, last)
        cursor.last_size = len(last)
    if state.conversation or any(found.ref is None and found.ts is None for found in chunk.observations):
        cursor.from_top = True
    cursor.midway = chunk.more
    return chunk


def _is_full(chunk: Chunk, size: int, least: int) -> bool:
    if conversation := chunk.cursor.state.conversation:  # a later line may change any earlier one
        return len(chunk.observations) + len(chunk.bad_lines) >= WHOLE_CONVERSATION and not conversation.unsure
    full = len(chunk.observations) >= CHUNK_RECORDS or size >= CHUNK_BYTES or len(chunk.bad_lines) >= CHUNK_RECORDS
    return full and size >= least


def _parse(line: bytes, state: State) -> tuple[object, str | None]:
    """The line's object or array, or else the cause. A blank line has neither."""
    if state.conversation and (lean := lean_record(line, state.conversation.format)):
        return lean, None
    if line.isspace():
        return None, None
    try:
        value = parse_line(line)
    except ValueError as error:
        return None, str(error) if line.strip(BLANK) else None
    return (value, None) if type(value) in (dict, list) else (None, "not a JSON object")


def _skip_rest(stream: BinaryIO, piece: bytes) -> tuple[bytes, int]:
    """The last piece of an overlong line, and the line's size."""
    size = len(piece)
    while not piece.endswith(b"\n") and (following := stream.readline(limits.MB)):
        piece = following
        size += len(following)
    return piece, size
