"""Parses JSON. A failure gives its cause and quotes nothing, since the text may hold secrets."""

import json
import re
from typing import Any

import msgspec

PADDING = "\ufeff \t\r\n\0"  # a crash leaves NULs where the file had grown but was not yet written
BLANK = PADDING.encode()
INVALID = "not valid JSON"
TOO_DEEP = "nested too deeply"
_decode = msgspec.json.Decoder().decode


def parse_line(line: bytes | str) -> object:
    """One JSON value. A string that holds an object, as a log encoded twice has, gives that object."""
    value = _parse(line)
    return embedded(value) if type(value) is str else value


def embedded(value: Any) -> Any:
    """The object or array that a string holds as JSON; otherwise the value itself."""
    if type(value) is not str or not value.startswith(("{", "[")):
        return value
    try:
        return _parse(value)
    except ValueError:
        return value


def _parse(line: bytes | str) -> object:
    try:
        return _decode(line)
    except (ValueError, RecursionError):
        pass  # the fast decoder also refuses half a surrogate pair, which logs cut to a length do hold
    try:
        return json.loads((line if isinstance(line, str) else line.decode()).strip(PADDING))
    except UnicodeDecodeError:
        raise ValueError("not valid UTF-8") from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except ValueError:
        raise ValueError(INVALID) from None


def parse_document(document: str) -> tuple[list[object], tuple[int, str] | None]:
    """The values of a text in which each may span lines, up to any damage, and the damage's line and cause."""
    decoder = json.JSONDecoder()
    visible = re.compile(r"[^\s\0]")
    end = 0
    values: list[object] = []
    while start := visible.search(document, end):
        try:
            value, end = decoder.raw_decode(document, start.start())
        except (ValueError, RecursionError) as error:
            line = document.count("\n", 0, getattr(error, "pos", start.start())) + 1
            return values, (line, TOO_DEEP if isinstance(error, RecursionError) else INVALID)
        values.append(value)
    return values, None
