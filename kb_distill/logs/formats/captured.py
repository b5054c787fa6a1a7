"""The lines of our own capture log: a native record, and what only the hook could know."""

from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, flag, name
from kb_distill.logs.formats import native
from kb_distill.records.observations import Observation

NATIVE_FIELDS = ("session", "project", "source", "tool", "command", "topic", "tags", "type", "confidence", "content")
OWN_FIELDS = ("role", "worked", "unsettled", "remote")


def line(observation: Observation, ref: str, ts: float) -> Record:
    values = {field: getattr(observation, field) for field in NATIVE_FIELDS + OWN_FIELDS}
    given = {field: value for field, value in values.items() if value is not False and value not in (None, ())}
    return {"id": ref, "ts": ts, "captured": "hook" if observation.format == "claude-hook" else "saved"} | given


def matches(record: Record) -> bool:
    return record.get("captured") in ("hook", "saved") and "source" in record


def read(record: Record, state: State) -> list[Observation]:
    found = native.read(record, "claude-hook" if record["captured"] == "hook" else "capture")
    for observation in found:
        observation.role = record["role"] if record.get("role") in ("plan", "failure") else None
        observation.worked = flag(record.get("worked"))
        observation.unsettled = flag(record.get("unsettled"))
        observation.remote = name(record.get("remote"))
    return found
