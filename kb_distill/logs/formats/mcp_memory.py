"""The MCP memory server's knowledge graph, and its forks'."""

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, name, texts
from kb_distill.records.observations import Observation


def matches(record: Record) -> bool:
    facts = record.get("observations")
    is_entity = "name" in record and type(facts) is list and all(type(fact) is str for fact in facts)
    return is_entity or "relationtype" in record or record.get("type") == "_aim"  # a fork's file marker


def read(record: Record, state: State) -> list[Observation]:
    entity = name(record.get("name"))
    kind = name(record.get("entitytype"))
    found = [Observation("manual", fact, topic=entity, type=kind) for fact in texts(record.get("observations"))]
    # Not the time of the last update: each new fact would make the entity's old ones look new.
    return stamp(found, "mcp-memory", ts=record.get("createdat"))
