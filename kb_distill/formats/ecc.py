"""everything-claude-code's observations: the start and end of each tool call, and no prose."""

import re

from kb_distill.formats.jsontext import embedded
from kb_distill.formats.origin import stamp
from kb_distill.formats.state import State, is_recent_call, remember_call
from kb_distill.formats.tools import tool_call
from kb_distill.formats.values import Record, first, name
from kb_distill.records import Observation


def matches(record: Record) -> bool:
    return record.get("event") in ("tool_start", "tool_complete", "parse_error")


def read(record: Record, state: State) -> list[Observation]:
    tool = name(record.get("tool"))
    if record["event"] == "tool_start":
        remember_call(state, tool)
    elif is_recent_call(state, tool):  # some installations log only the ends
        state["calls"].remove(tool)
        return []
    return stamp(
        tool_call(tool, _arguments(record.get("input"))),
        "ecc",
        ts=record.get("timestamp"),
        session=record.get("session"),
        project=first(record, ("cwd", "projectname")),
    )


def _arguments(given: object) -> object:
    """Input is JSON cut at a fixed length, which leaves its first value readable."""
    arguments = embedded(given)
    if type(arguments) is str and (opening := re.match(r'\{"\w+": ?"(?:[^"\\]|\\[^u]|\\u\w{4})*+', arguments)):
        return embedded(opening[0] + '"}')
    return arguments
