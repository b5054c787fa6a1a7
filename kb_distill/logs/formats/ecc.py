"""everything-claude-code's observations: the start and end of each tool call, and no prose."""

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.tools import tool_call
from kb_distill.logs.fields.values import Record, first, name, text
from kb_distill.records.observations import Observation

REMEMBERED_STARTS = 32  # more than an agent runs at once


def matches(record: Record) -> bool:
    return record.get("event") in ("tool_start", "tool_complete", "parse_error")


def read(record: Record, state: State) -> list[Observation]:
    tool = name(record.get("tool"))
    if record["event"] == "tool_start":
        state.started = [*state.started, tool][-REMEMBERED_STARTS:]
    elif tool in state.started:  # some installations log only the ends
        state.started.remove(tool)
        return []
    project = first(record, ("cwd", "projectname"))
    return stamp(
        tool_call(tool, _arguments(record.get("input"))),
        "ecc",
        ts=record.get("timestamp"),
        session=None if record.get("session") == "unknown" else record.get("session"),
        project=None if project == "global" else project,
    )


def _arguments(given: object) -> object:
    """Input is JSON in a string, cut at a fixed length."""
    from jiter import from_json

    try:
        return from_json(text(given).encode(), partial_mode="trailing-strings")
    except ValueError:
        return given
