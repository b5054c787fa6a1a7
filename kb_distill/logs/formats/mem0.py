"""mem0's memories, as its API returns them."""

from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, first, fold
from kb_distill.logs.formats import homemade
from kb_distill.records.observations import Observation


def matches(record: Record) -> bool:
    return type(record.get("memory")) is str and "content" not in record


def read(record: Record, state: State) -> list[Observation] | None:
    if record.get("event") == "DELETE":
        return []
    metadata = fold(record.get("metadata"))
    metadata.pop("status", None)  # the user's own key, which says nothing of what we have read
    ours = {
        "content": record["memory"],
        "source": "manual",
        "ts": first(record, ("updatedat", "createdat", "ts", "timestamp")),  # an update rewrites the text
        "session": first(record, ("runid", "sessionid")),
        "project": first(metadata | record, (*homemade.USUAL_NAMES["project"], "appid")),
        "tags": first(record, ("categories", "tags")) or metadata.get("tags"),
    }
    return homemade.read(metadata | record | ours, "mem0")
