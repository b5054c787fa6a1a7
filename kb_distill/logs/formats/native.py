"""Our own record. The readers of logs that only name their fields differently end here too."""

import re
from functools import lru_cache
from typing import get_args

from kb_distill.logs.fields.harness import strip_harness
from kb_distill.logs.fields.times import timestamp
from kb_distill.logs.fields.tools import shell_line, tool_name
from kb_distill.logs.fields.values import Record, flag, name, number, prose, tags, text
from kb_distill.records.observations import FIELDS, Observation, Source

SOURCES: dict[str, Source] = {source: source for source in get_args(Source)}
OPEN_KINDS = ("todo", "question", "openquestion", "idea", "proposal", "actionitem", "followup")
WORK_KINDS = ("task", "feature", "chore", "epic", "story", "issue", "decision")
PLANNED = ("todo", "backlog", "planned", "proposed", "inprogress", "blocked")
CLOSED = ("done", "closed", "completed", "resolved", "answered", "accepted", "decided")


def matches(record: Record) -> bool:
    has_text = type(record.get("content")) is str or type(record.get("tool")) is str
    return has_text and FIELDS.issuperset(record)


def read(record: Record, format: str = "native") -> list[Observation]:
    get = record.get
    status = text(get("status")).lower()
    if status in ("distilled", "processed"):
        return []
    content = prose(get("content"))
    tool = name(get("tool"))
    if not content and not tool:
        return []
    source = SOURCES.get(text(get("source")).lower()) or ("tool" if tool else "manual")
    kind = name(get("type"))
    observation = Observation(
        source=source,
        content=(strip_harness(content) or content) if source == "prompt" else content,
        ref=name(get("id")),
        ts=timestamp(get("ts")),
        session=name(get("session")),
        project=name(get("project")),
        topic=name(get("topic")),
        tags=tags(get("tags")),
        tool=tool and tool_name(tool),
        command=(shell_line(record["command"]) or None) if "command" in record else None,
        type=kind,
        confidence=number(get("confidence")),
        private=flag(get("private")),
        injected=flag(get("injected")),
        unsettled=source == "manual" and _is_open(kind or "", status),
        format=format,
    )
    return [observation]


@lru_cache(maxsize=256)
def _is_open(kind: str, status: str) -> bool:
    """Whether a row is something to do or to find out. An open bug or lesson still states what was found."""
    kind, status = (re.sub(r"[\W_]", "", label.lower()) for label in (kind, status))
    if kind in OPEN_KINDS:
        return status not in CLOSED
    return status in PLANNED or (status == "open" and kind in ("", *WORK_KINDS))
