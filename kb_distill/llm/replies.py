"""The shape that we ask a reply to have, and what can be saved from the one that comes."""

import re
from typing import Any

from jiter import from_json


def record(**properties: dict[str, Any]) -> dict[str, Any]:
    """A strict, inline JSON schema: the only kind that every server understands."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def array(item: dict[str, Any], least: int, most: int) -> dict[str, Any]:
    """With no lower bound, a small model answers the first item and stops."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def one_of(choices: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": choices}


TEXT = {"type": "string"}


def listed_under(reply: str, key: str) -> list[dict[str, Any]]:
    """The objects in the reply's array `key`, despite chatter around it. Of a cut-off reply, those that arrived."""
    answer = reply.rpartition("</think>")[2]
    for opening in re.finditer(rf'"{key}"\s*:\s*(?=\[)', answer):
        try:
            items = from_json(answer[opening.end() :].encode(errors="replace"), partial_mode=True)
        except ValueError:
            continue
        if objects := [item for item in items if isinstance(item, dict)]:
            return objects
    return []
