"""Reads a file whose JSON spans lines: an indented array or export, or indented records one after another."""

from collections.abc import Mapping
from typing import BinaryIO

from kb_distill.logs.fields.jsontext import BLANK, parse_document, parse_line
from kb_distill.logs.fields.state import State
from kb_distill.logs.files import limits
from kb_distill.logs.files.chunk import Chunk
from kb_distill.logs.files.stream import NotReadableError, read_whole

LEADING_BLANKS = 1_000


def read_document(stream: BinaryIO, fields: Mapping[str, str]) -> Chunk | None:
    """The whole file, or None if it is to be read line by line."""
    stream.seek(0)
    lines = filter(None, (stream.readline(limits.LINE).strip(BLANK) for _ in range(LEADING_BLANKS)))
    opening = next(lines, b"")
    if not opening.startswith((b"[", b"{")) or _parsed(opening) is not None:
        return None
    following = next(lines, b"")
    if opening.startswith(b"{") and type(_parsed(following)) is dict:
        return None  # JSON Lines whose first line is torn
    is_indented = bool(following) and not opening.strip(b"[{ ")
    try:
        values, damage = parse_document(read_whole(stream).decode("utf-8-sig", "replace"))
    except NotReadableError:
        if is_indented:
            raise
        return None
    if not is_indented and (damage or (following and len(values) > 1)):
        return None  # JSON Lines after all, with a first line that is torn or overlong
    if damage and not values:
        line, cause = damage
        raise NotReadableError(f"line {line} is {cause}")
    # Hooks that rewrite one array at the same moment leave the end of the longer version after the shorter.
    chunk = Chunk(bad_lines=[damage] if damage else [])
    state = State()
    for number, value in enumerate(values, 1):
        chunk.add(value, number, state, fields)
    chunk.close(state)
    return chunk


def _parsed(line: bytes) -> object:
    try:
        return parse_line(line)
    except ValueError:
        return None
