"""Claude Code's session transcripts."""

import re

from kb_distill.logs.fields.harness import is_job
from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import answers, prompt
from kb_distill.logs.fields.state import State, hold, is_recent_call, release, remember_call
from kb_distill.logs.fields.tools import tool_call
from kb_distill.logs.fields.values import Record, flag, fold, name, objects, prose, text
from kb_distill.records.observations import Observation

FORMAT = "claude-transcript"
BOOKKEEPING = {
    *("queue-operation", "last-prompt", "custom-title", "ai-title"),
    *("file-history-snapshot", "file-history-delta", "attribution-snapshot", "content-replacement", "task-summary"),
    *("agent-name", "agent-setting", "pr-link", "worktree-state", "saved_hook_context", "frame-link"),
    *("api-request", "api-request-blob", "api-request-shape", "bridge-session", "relocated", "cost-state"),
}
COMMON_WORDS = ("system", "progress", "summary", "result", "attachment")  # kinds that any log might have
TURN_ENDS = ("turn_duration", "stop_hook_summary")
REJECTIONS = ("The user doesn't want to", "Permission for this")
ANSWERS = ("User has answered", "Your questions have been answered")


def matches(record: Record) -> bool:
    kind = record.get("type")
    if type(kind) is not str:
        return False
    if kind in ("user", "assistant"):
        return type(record.get("message")) is dict
    if kind in COMMON_WORDS:
        return not record.keys().isdisjoint(("uuid", "leafuuid", "parentuuid", "subtype"))
    return kind in BOOKKEEPING


def read(record: Record, state: State) -> list[Observation] | None:
    state["agent"] = True
    if record["type"] == "attachment":
        return _stamped(_queued(fold(record.get("attachment"))), record, state)
    if record["type"] not in ("user", "assistant"):
        return release(state) if record.get("subtype") in TURN_ENDS else []
    message = fold(record["message"])
    content = message.get("content")
    if type(content) not in (str, list):
        return None
    blocks = [{"type": "text", "text": content}] if type(content) is str else objects(content)
    return _user(record, blocks, state) if record["type"] == "user" else _assistant(record, message, blocks, state)


def _stamped(found: list[Observation], record: Record, state: State) -> list[Observation]:
    return found and stamp(
        found,
        FORMAT,
        ts=record.get("timestamp"),
        session=record.get("sessionid"),
        project=record.get("cwd"),
        ref=record.get("uuid"),
        injected=flag(record.get("issidechain")) or state.get("job", False),
    )


def _words(blocks: list[Record]) -> str:
    return "\n".join(text(block.get("text")) for block in blocks if block.get("type") == "text").strip()


def _assistant(record: Record, message: Record, blocks: list[Record], state: State) -> list[Observation]:
    if message.get("model") == "<synthetic>":
        return []
    uses = [block for block in blocks if block.get("type") == "tool_use"]
    if uses or message.get("stopreason") == "tool_use":
        release(state)  # it was narration
        calls = [call for use in uses for call in tool_call(use.get("name"), use.get("input"), use.get("id"))]
        for call in calls:
            if call.tool != "AskUserQuestion":
                remember_call(state, call.ref)
        return _stamped(calls, record, state)
    if words := _words(blocks):
        hold(state, _stamped([Observation("turn", words)], record, state))
    return release(state) if message.get("stopreason") == "end_turn" else []


def _user(record: Record, blocks: list[Record], state: State) -> list[Observation]:
    results = [block for block in blocks if block.get("type") == "tool_result"]
    found = [said for result in results for said in _said_in_result(result, state)]
    words = _words(blocks)
    closing = release(state) if words else []
    if words.startswith("[Request interrupted"):
        return _stamped(found, record, state)  # the agent had not finished
    typed = prompt(words) if _is_typed(record) else []
    if is_job(words) or any(not said.injected for said in typed):
        state["job"] = is_job(words)
    return closing + _stamped(found + typed, record, state)


def _is_typed(record: Record) -> bool:
    flagged = flag(record.get("ismeta")) or flag(record.get("iscompactsummary"))
    return not flagged and fold(record.get("origin")).get("kind") in (None, "human")


def _queued(attachment: Record) -> list[Observation]:
    """A prompt typed while the agent was working."""
    is_prompt = attachment.get("type") == "queued_command" and attachment.get("commandmode") in (None, "prompt")
    return prompt(prose(attachment.get("prompt"))) if is_prompt and _is_typed(attachment) else []


def _said_in_result(result: Record, state: State) -> list[Observation]:
    """The person's words in a refusal or an answer. Any tool could print the same opening, so more must agree."""
    content = result.get("content")
    output = content if type(content) is str else prose(content)
    if output.startswith(REJECTIONS) and flag(result.get("iserror")):
        said = re.split(r"[Tt]he user said:", output, maxsplit=1)[1:]
        return prompt(text("".join(said).partition("\n\nNote: The user's next message")[0]))
    if output.startswith(ANSWERS) and not is_recent_call(state, name(result.get("tooluseid"))):
        listed = output.partition('"')[2].rpartition('"')[0]
        pairs = (pair.partition('"="') for pair in listed.split('", "'))
        return answers({question: answer for question, _, answer in pairs})
    return []
