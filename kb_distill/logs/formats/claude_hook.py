"""Claude Code's hook payloads, live or logged."""

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import answered, prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.tools import tool_call
from kb_distill.logs.fields.values import Record, first, text
from kb_distill.records.observations import Observation


def matches(record: Record) -> bool:
    return ("hookeventname" in record or "transcriptpath" in record) and "content" not in record


def read(record: Record, state: State) -> list[Observation]:
    return stamp(
        _said_or_done(record),
        "claude-hook",
        ts=first(record, ("timestamp", "ts", "loggedat")),  # only if whoever logged the payload added one
        session=record.get("sessionid"),
        project=record.get("cwd"),
        injected=record.get("agentid") not in (None, "", "unknown"),  # loggers fill in the last for the main agent
    )


def _said_or_done(record: Record) -> list[Observation]:
    event = record.get("hookeventname")  # early versions name none
    if event in ("UserPromptSubmit", None) and "prompt" in record:
        return prompt(text(record["prompt"]))
    if event in ("Stop", None) and (closing := text(record.get("lastassistantmessage"))):
        return [Observation("turn", closing)]
    if event not in ("PostToolUse", None):
        return []  # a call that is only proposed may never run, and would count twice if it did
    tool = record.get("toolname")
    return answered(tool, record.get("toolresponse")) or tool_call(
        tool, record.get("toolinput"), record.get("tooluseid")
    )
