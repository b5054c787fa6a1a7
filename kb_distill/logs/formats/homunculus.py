"""The homunculus plugin's observations: prompts and tool calls."""

import re

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import answered, prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.tools import tool_call
from kb_distill.logs.fields.values import Record, first, text
from kb_distill.records.observations import Observation

CUT_LENGTHS = range(497, 504)  # it keeps 500 bytes of a prompt, give or take a torn character


def matches(record: Record) -> bool:
    kind = record.get("type")
    return (kind == "prompt" and "prompt" in record) or (kind == "tool" and "tool" in record and "input" in record)


def read(record: Record, state: State) -> list[Observation]:
    if record["type"] == "prompt":
        found = prompt(_whole_sentences(text(record["prompt"])))
    else:
        found = answered(record["tool"], record["input"]) or tool_call(record["tool"], record["input"])
    return stamp(
        found,
        "homunculus",
        ts=first(record, ("timestamp", "ts")),
        session=first(record, ("session", "sessionid")),
        project=first(record, ("cwd", "project")),
    )


def _whole_sentences(typed: str) -> str:
    """Half a sentence may have lost the condition that it ended with."""
    if len(typed.encode()) not in CUT_LENGTHS:
        return typed
    return typed[: max((end.end() for end in re.finditer(r"[.!?](?!\S)|[\n。！？]", typed)), default=0)].strip()
