"""Reads a note's record of format 1. That happens as it is loaded, since a query may come before the upgrade."""

from typing import Any

import msgspec

from kb_distill.records.notes import Note
from kb_distill.text.markdown import property_key

TITLED_BY_LLM = 10**6  # what format 1 kept in `titled_at`


def from_format_1(record: bytes) -> Note:
    old = msgspec.msgpack.decode(record)
    shown = old["shown"]
    if old["id"] == "REVIEW":
        _split_queue_states(shown)
    if old["touched"] and old["title"] != shown["title"]:
        old["titled_by"] = "user"
        shown["title"] = old["title"]
    elif old["titled_at"] == TITLED_BY_LLM:
        old |= {"titled_by": "llm", "titled_at": 0, "name_settled": True}
    if old["touched"]:
        old["own_tags"] = old["tags"]  # format 1 did not record whether they were changed
    shown["title"] = property_key(shown["title"])
    shown["tags"] = property_key(*old["tags"])
    shown["project"] = property_key(old["project"] or "")
    return msgspec.convert(old, Note)


def _split_queue_states(shown: dict[str, Any]) -> None:
    """A ticked line had a negative key, and a removed one had 0."""
    keys = shown["claims"]
    shown["ticked"] = [claim_id for claim_id, key in keys.items() if key < 0]
    shown["removed"] = [claim_id for claim_id, key in keys.items() if key == 0]
    shown["claims"] = {claim_id: abs(key) for claim_id, key in keys.items()}
