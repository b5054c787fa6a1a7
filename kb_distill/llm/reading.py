"""Takes typed drafts out of a reply."""

from contextlib import suppress
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def items_of(reply: dict[str, Any], key: str, shape: type[T]) -> list[T]:
    """Those that have the shape. One malformed item does not cost the others."""
    listed = reply.get(key)
    items = []
    for item in listed if isinstance(listed, list) else []:
        with suppress(msgspec.ValidationError):
            items.append(msgspec.convert(item, shape, strict=False))
    return items
