"""Reads a hook's payload from standard input, which may as well be a terminal, or a pipe that nobody closes."""

import re
import sys
from contextlib import suppress
from threading import Thread
from typing import Any

import msgspec

LARGEST = 32_000_000  # bytes
CHUNK = 1 << 16
FINISH_WAIT = 2.0  # seconds, once a payload has begun
HALF_A_CHARACTER = r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."  # Node cuts text between surrogates


def read_payload(wait: float) -> dict[str, Any] | None:
    """None unless a JSON object with an event's name begins within `wait` seconds."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    reader = _Reader(daemon=True)
    reader.start()
    reader.join(wait)
    if reader.data:
        reader.join(FINISH_WAIT)
    return reader.payload if reader.payload and "hook_event_name" in reader.payload else None


class _Reader(Thread):
    data: bytes | bytearray = b""
    payload: dict[str, Any] | None = None

    def run(self) -> None:
        stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)  # a buffer's lock would hold up the exit
        self.data = bytearray()
        with suppress(OSError, ValueError):
            start = stream.tell() if stream.seekable() else None
            while self.payload is None and len(self.data) < LARGEST and (chunk := stream.read(CHUNK)):
                self.data += chunk
                if bytes(self.data[:100]).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in (b"{", b""):
                    break
                if chunk.rstrip().endswith(b"}"):
                    self.payload = _decoded(self.data.decode("utf-8-sig", errors="replace"))
            if start is not None:  # a shell loop may be reading this file
                stream.seek(start)


def _decoded(text: str) -> dict[str, Any] | None:
    whole = re.sub(HALF_A_CHARACTER, lambda match: match[1] or "", text) if "\\ud" in text.lower() else text
    try:
        return msgspec.json.decode(whole, type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError):
        return None
