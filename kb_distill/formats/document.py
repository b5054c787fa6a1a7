"""Reads a file whose JSON spans lines: an indented array or export, or indented records one after another."""

from collections.abc import Mapping
from typing import BinaryIO

from kb_distill.formats import limits
from kb_distill.formats.chunk import Chunk
from kb_distill.formats.jsontext import BLANK, parse_document, parse_line
from kb_distill.formats.state import State
from kb_distill.formats.stream import NotReadableError, read_whole

LEADING_BLANKS = 1_000


def read_document(stream: BinaryIO, fields: Mapping[str, str]) -> Chunk | None:
    """The whole file, or None if it is to be read line by line."""
    stream.seek(0)
    lines = filter(None, (stream.readline(limits.LINE).strip(BLANK) for _ in range(LEADING_BLANKS)))
    opening = next(lines, b"")
    if not opening.startswith((b"[", b"{")) or _is_json(opening):
        return None
    following = next(lines, b"")
    try:
        values = list(parse_document(read_whole(stream).decode("utf-8-sig", "replace")))
    except (ValueError, NotReadableError) as error:
        if opening.strip(b"[{ ") or not following or (opening == b"{" and _is_json(following)):
            return None  # JSON Lines whose first line is torn
        raise NotReadableError(f"it is {error}" if isinstance(error, ValueError) else str(error)) from None
    chunk = Chunk()
    state: State = {}
    for number, value in enumerate(values, 1):
        chunk.add(value, number, state, fields)
    chunk.close(state)
    return chunk


def _is_json(line: bytes) -> bool:
    try:
        parse_line(line)
    except ValueError:
        return False
    return True
