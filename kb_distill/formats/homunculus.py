"""The homunculus plugin's observations: prompts and tool calls."""

from kb_distill.formats.origin import stamp
from kb_distill.formats.prompts import prompt
from kb_distill.formats.state import State
from kb_distill.formats.tools import tool_call
from kb_distill.formats.values import Record, first, text
from kb_distill.records import Observation


def matches(record: Record) -> bool:
    kind = record.get("type")
    return (kind == "prompt" and "prompt" in record) or (kind == "tool" and "tool" in record and "input" in record)


def read(record: Record, state: State) -> list[Observation]:
    is_prompt = record["type"] == "prompt"
    return stamp(
        prompt(text(record["prompt"])) if is_prompt else tool_call(record["tool"], record["input"]),
        "homunculus",
        ts=first(record, ("timestamp", "ts")),
        session=first(record, ("session", "sessionid")),
        project=first(record, ("cwd", "project")),
    )
