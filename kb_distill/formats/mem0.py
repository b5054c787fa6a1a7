"""mem0's memories, as its API returns them."""

from kb_distill.formats import homemade
from kb_distill.formats.state import State
from kb_distill.formats.values import Record, first, fold
from kb_distill.records import Observation


def matches(record: Record) -> bool:
    return type(record.get("memory")) is str and "content" not in record


def read(record: Record, state: State) -> list[Observation] | None:
    metadata = fold(record.get("metadata"))
    ours = {
        "content": record["memory"],
        "source": "manual",
        "ts": first(record, ("updatedat", "createdat", "ts", "timestamp")),  # an update rewrites the text
        "session": first(record, ("runid", "sessionid")),
        "tags": first(record, ("categories", "tags")) or metadata.get("tags"),
    }
    return homemade.read(metadata | record | ours, "mem0")
