"""Opens a log as UTF-8 bytes, whatever its compression and byte-order mark."""

import io
import json
from typing import BinaryIO

from xopen import xopen

from kb_distill.logs.files import limits


class NotReadableError(Exception):
    """The cause, worded to follow "Cannot read FILE:"."""


def decoded(file: BinaryIO, *, verify: bool) -> BinaryIO:
    """The file itself if it is plain UTF-8. With `verify`, a compressed file is first checked to its end."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    stream = xopen(file, "rb", threads=0) if size else file
    if stream is not file and verify:
        _verify(stream, min(limits.DECOMPRESSED, max(limits.LINE, size * limits.EXPANSION)))
    encoding = json.detect_encoding(stream.read(3))  # enough for a mark; with four, stray NULs would look like UTF-32
    stream.seek(0)
    if encoding == "utf-16":
        return io.BytesIO(read_whole(stream).decode(encoding, "replace").encode())
    return stream


def read_whole(stream: BinaryIO) -> bytes:
    size = stream.seek(0, io.SEEK_END)
    if size > limits.WHOLE_FILE:
        raise NotReadableError(f"it is over {limits.WHOLE_FILE // limits.MB} MB, so it must be JSON Lines in UTF-8")
    stream.seek(0)
    return stream.read()


def _verify(stream: BinaryIO, limit: int) -> None:
    size = 0
    try:
        while size <= limit and (block := stream.read(limits.MB)):
            size += len(block)
    except Exception:  # each decompressor has a class of its own
        raise NotReadableError("its compressed data is damaged or cut short") from None
    if size > limit:
        raise NotReadableError(f"it expands to more than {limit // limits.MB} MB; decompress it first")
    stream.seek(0)
