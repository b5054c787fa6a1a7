"""Turns whatever a log holds under a key into the plain value that an observation needs."""

import math
import re
from functools import lru_cache
from typing import Any

from kb_distill.logs.fields.jsontext import embedded

Record = dict[str, Any]  # a JSON object whose keys have been through `fold`


def fold_key(key: str) -> str:
    """`sessionId`, `session_id` and `SESSION-ID` are all `sessionid`. A leading underscore marks another key."""
    return (key[:1] + re.sub(r"[_ -]", "", key[1:])).lower()


@lru_cache(maxsize=1024)
def _fold_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(fold_key, keys))


def fold(value: object) -> Record:
    """An object under folded keys, one level deep. Anything else is an empty one."""
    return dict(zip(_fold_keys(tuple(value)), value.values(), strict=False)) if type(value) is dict else {}


def objects(value: object) -> list[Record]:
    return [fold(item) for item in value if type(item) is dict] if type(value) is list else []


def first(record: Record, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in record and (value := record[key]) is not None and value != "":
            return value
    return None


def text(value: object) -> str:
    """A string as valid Unicode without NULs. Anything else is an empty one."""
    if type(value) is not str:
        return ""
    if not value.isascii():
        value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value.replace("\0", " ").strip()


def name(value: object) -> str | None:
    """An id or a label, which some logs write as a number."""
    if type(value) is str:
        return text(value) or None
    if type(value) is int or (type(value) is float and value.is_integer()):
        return str(int(value))
    return None


def texts(value: object) -> list[str]:
    """The texts of a string, or of a list of strings or content blocks."""
    items = value if type(value) is list else [value]
    found = (text(fold(item).get("text") if type(item) is dict else item) for item in items)
    return [item for item in found if item]


def prose(value: object) -> str:
    return text(value) if type(value) is str else "\n".join(texts(value))


def tags(value: object) -> tuple[str, ...]:
    if not value:
        return ()
    items = embedded(value)
    return tuple(texts(items.split(",") if type(items) is str else items))


def flag(value: object) -> bool:
    return value.strip().lower() not in ("", "0", "false", "no", "null") if type(value) is str else bool(value)


def number(value: Any) -> float | None:
    if value is None or type(value) is bool:
        return None
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return result if math.isfinite(result) else None
