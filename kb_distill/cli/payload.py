"""Reads a hook's payload from standard input, which may as well be a terminal, or a pipe that nobody closes."""

import re
import sys
from contextlib import suppress
from threading import Thread
from typing import Any

import msgspec

LARGEST = 32_000_000  # bytes
CHUNK = 1 << 16
WAIT = 2.0  # seconds
# Node may cut a text between two surrogates. The group is what must stay: an escaped backslash, or a whole pair.
HALF_A_CHARACTER = r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."


def read_payload() -> dict[str, Any] | None:
    """None unless a JSON object with an event's name arrives in time."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    reader = _Reader(daemon=True)
    reader.start()
    reader.join(WAIT)
    return reader.payload if reader.payload and "hook_event_name" in reader.payload else None


class _Reader(Thread):
    payload: dict[str, Any] | None = None

    def run(self) -> None:
        stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)  # a buffer's lock would hold up the exit
        data = bytearray()
        with suppress(OSError, ValueError):
            while self.payload is None and len(data) < LARGEST and (chunk := stream.read(CHUNK)):
                data += chunk
                if chunk.rstrip().endswith(b"}"):
                    self.payload = _decoded(data.decode("utf-8-sig", errors="replace"))


def _decoded(text: str) -> dict[str, Any] | None:
    whole = re.sub(HALF_A_CHARACTER, lambda match: match[1] or "", text) if "\\ud" in text.lower() else text
    try:
        return msgspec.json.decode(whole, type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError):
        return None
