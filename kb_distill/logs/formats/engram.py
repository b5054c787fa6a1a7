"""Engram's observations and prompts, from its database, its export or its sync chunks."""

from msgspec.structs import replace

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.times import timestamp
from kb_distill.logs.fields.values import Record, first, text
from kb_distill.logs.formats import homemade
from kb_distill.records.observations import Observation


def matches(record: Record) -> bool:
    is_early = "sessionid" in record and "title" in record and "scope" in record  # before it had sync ids
    return "content" in record and ("syncid" in record or is_early)


def read(record: Record, state: State) -> list[Observation] | None:
    ref = first(record, ("syncid", "id"))  # the plain id differs from machine to machine
    if "title" in record or "type" in record:
        return _memory(record, ref)
    return stamp(
        [] if record.get("deletedat") else prompt(text(record["content"])),
        "engram",
        ts=record.get("createdat"),
        session=record.get("sessionid"),
        project=record.get("project"),
        ref=ref,
    )


def _memory(record: Record, ref: object) -> list[Observation] | None:
    """A row is revised in place, and stays when it is deleted."""
    # Its `tool_name` is the tool that a memory is about, not a call.
    found = homemade.read(record | {"id": ref, "source": "manual", "toolname": None, "deletedat": None}, "engram")
    for row in found or ():
        row.as_logged = replace(row)
        row.ts = timestamp(record.get("updatedat")) or row.ts
        row.revised_at = timestamp(record.get("deletedat")) or row.ts
        row.withdrawn = bool(record.get("deletedat"))
        row.everywhere = text(record.get("scope")).lower() in ("personal", "global")
    return found
