"""Claude Code's hook payloads, live or logged."""

from kb_distill.logs.conversation.failures import failure
from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import answered, plan, prompt_or_plan
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.tools import tool_call
from kb_distill.logs.fields.values import Record, first, flag, fold, text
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
        return prompt_or_plan(text(record["prompt"]))
    if event in ("Stop", None) and (closing := text(record.get("lastassistantmessage"))):
        return [Observation("turn", closing)]
    if event == "PostToolUseFailure" and not flag(record.get("isinterrupt")):
        return [failed for call in _call(record) for failed in failure(call, text(record.get("error")))]
    if event in ("PostToolUse", None):
        return _finished(record)
    return []  # a call that is only proposed may never run, and would count twice if it did


def _call(record: Record) -> list[Observation]:
    return tool_call(record.get("toolname"), record.get("toolinput"), record.get("tooluseid"))


def _finished(record: Record) -> list[Observation]:
    tool = record.get("toolname")
    response = fold(record.get("toolresponse"))
    calls = _call(record)
    for call in calls:
        call.worked = not flag(response.get("interrupted"))
    if tool == "ExitPlanMode":
        return calls + plan(response.get("plan") or fold(record.get("toolinput")).get("plan"))
    return answered(tool, response) or calls
