"""Our own record. The readers of logs that only name their fields differently end here too."""

from typing import get_args

from kb_distill.logs.fields.harness import strip_harness
from kb_distill.logs.fields.times import timestamp
from kb_distill.logs.fields.tools import shell_line, tool_name
from kb_distill.logs.fields.values import Record, flag, name, number, prose, tags, text
from kb_distill.records.observations import FIELDS, Observation, Source

SOURCES: dict[str, Source] = {source: source for source in get_args(Source)}


def matches(record: Record) -> bool:
    has_text = type(record.get("content")) is str or type(record.get("tool")) is str
    return has_text and FIELDS.issuperset(record)


def read(record: Record, format: str = "native") -> list[Observation]:
    get = record.get
    if "status" in record and text(get("status")).lower() in ("distilled", "processed"):
        return []
    content, tool = prose(get("content")), name(get("tool"))
    if not content and not tool:
        return []
    source = SOURCES.get(text(get("source")).lower()) or ("tool" if tool else "manual")
    observation = Observation(
        source,
        (strip_harness(content) or content) if source == "prompt" else content,
        name(get("id")),
        timestamp(get("ts")),
        name(get("session")),
        name(get("project")),
        name(get("topic")),
        tags(get("tags")),
        tool and tool_name(tool),
        (shell_line(record["command"]) or None) if "command" in record else None,
        name(get("type")),
        number(get("confidence")),
        "private" in record and flag(record["private"]),
        "injected" in record and flag(record["injected"]),
        format,
    )
    return [observation]
