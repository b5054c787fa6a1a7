"""Codex's session rollouts. A message is written up to three times: for the model, as an event, and at the end."""

import re
from zlib import crc32

from kb_distill.logs.fields.harness import is_injected, is_job, strip_injected
from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import prompt
from kb_distill.logs.fields.state import State, hold, is_recent_call, release, remember_call
from kb_distill.logs.fields.times import timestamp
from kb_distill.logs.fields.tools import tool_call
from kb_distill.logs.fields.values import Record, first, fold, name, prose, text, texts
from kb_distill.records.observations import Observation

BOOKKEEPING = (
    *("compacted", "world_state", "token_usage_record"),
    *("inter_agent_communication", "inter_agent_communication_metadata"),
)
KINDS = ("session_meta", "turn_context", "event_msg", "response_item", *BOOKKEEPING)
# Items with text that is neither the person's nor a closing message.
ASIDES = (
    *("message", "agent_message", "reasoning", "Reasoning", "agent_reasoning", "agent_reasoning_raw_content", "Plan"),
    *("error", "warning", "stream_error", "background_event", "undo_completed", "Extension"),
)


def matches(record: Record) -> bool:
    if "payload" in record:
        return record.get("type") in KINDS and type(record["payload"]) is dict
    return "instructions" in record and "id" in record and "timestamp" in record and "type" not in record


def read(record: Record, state: State) -> list[Observation] | None:
    state["agent"] = True
    if "payload" not in record:
        state["session"], state["began"] = name(record["id"]), timestamp(record["timestamp"]) or 0
        return []
    kind, payload = record["type"], fold(record["payload"])
    if kind == "session_meta":
        _open_session(payload, state)
    elif kind == "turn_context":
        state["cwd"] = name(payload.get("cwd")) or state.get("cwd")
    elif kind == "event_msg":
        return _event(payload, record.get("timestamp"), state)
    elif kind == "response_item":
        return _response_item(payload, record.get("timestamp"), state)
    return []


def read_bare(item: Record, state: State) -> list[Observation] | None:
    """The first versions wrote a header and then the model's items, with no envelope and no time of their own."""
    if cwd := re.match(r"<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)", _words(item)):
        state["cwd"] = cwd[1]
    return _response_item(item, state["began"], state)


def _words(item: Record) -> str:
    return prose(first(item, ("message", "content", "text")))


def _unread(item: Record) -> list[Observation] | None:
    """Most kinds of item are bookkeeping, but a new one that holds a message must not pass unnoticed."""
    return None if item.get("type") not in ASIDES and _words(item) else []


def _open_session(meta: Record, state: State) -> None:
    session = name(meta.get("id"))
    if session and session == state.get("parent"):
        return  # a fork opens with a copy of its parent's log
    state["session"], state["parent"] = session, name(meta.get("forkedfromid"))
    state["cwd"] = name(meta.get("cwd"))
    state["subagent"] = type(meta.get("source")) is dict and "custom" not in fold(meta["source"])


def _event(event: Record, ts: object, state: State) -> list[Observation] | None:
    item = fold(event.get("item")) if event.get("type") == "item_completed" else event
    match item.get("type"):
        case "user_message" | "UserMessage":
            return _prompt(_words(item), ts, state)
        case "agent_message" | "AgentMessage":
            return _reply(_words(item), item.get("phase"), ts, state)
        case "task_complete" | "turn_complete":
            return _reply(text(item.get("lastagentmessage")), "final_answer", ts, state)
        case "turn_aborted":
            release(state)  # the agent had not finished
        case "CommandExecution":
            return _call("Bash", item, item.get("id"), ts, state)
        case "FileChange" if type(changes := item.get("changes")) is dict:
            patch = "\n".join(f"*** Update File: {path}" for path in changes)
            return _call("apply_patch", patch, item.get("id"), ts, state)
        case "McpToolCall":
            tool = f"mcp__{text(item.get('server'))}__{text(item.get('tool'))}"
            return _call(tool, item.get("arguments"), item.get("id"), ts, state)
    return _unread(item)


def _response_item(item: Record, ts: object, state: State) -> list[Observation] | None:
    match item.get("type"):
        case "message" if item.get("role") == "user":
            typed = [block for block in texts(item.get("content")) if not _is_context(block)]
            return _prompt("\n".join(typed), ts, state)
        case "message" if item.get("role") == "assistant":
            return _reply(_words(item), item.get("phase"), ts, state)
        case "function_call" | "custom_tool_call":
            tool = "__".join(filter(None, (text(item.get("namespace")).rstrip("_"), text(item.get("name")))))
            tool = tool if tool.startswith("mcp__") else text(item.get("name"))
            return _call(tool, first(item, ("arguments", "input")), item.get("callid"), ts, state)
        case "local_shell_call":
            return _call("Bash", item.get("action"), item.get("callid"), ts, state)
        case "web_search_call":
            return _call("web_search", item.get("action"), None, ts, state)
    return _unread(item)


def _is_context(block: str) -> bool:
    """Codex adds tagged blocks in the person's role. A prompt that opens with a tag still arrives as an event."""
    return block.startswith("<") or (is_injected(block) and not is_job(block))


def _prompt(words: str, ts: object, state: State) -> list[Observation]:
    if not words or _is_repeat("prompt", words, state):
        return []
    state["job"] = is_job(words)
    return release(state) + _stamped(prompt(words), ts, state)


def _reply(words: str, phase: object, ts: object, state: State) -> list[Observation]:
    words = strip_injected(words)
    if words and not _is_repeat("turn", words, state) and phase != "commentary":
        release(state)  # only the last message closes a turn
        hold(state, _stamped([Observation("turn", words)], ts, state))
    return release(state) if phase == "final_answer" else []


def _call(tool: str, given: object, call: object, ts: object, state: State) -> list[Observation]:
    if is_recent_call(state, name(call)):
        return []
    remember_call(state, name(call))
    release(state)  # it was narration
    return _stamped(tool_call(tool, given, call), ts, state)


def _is_repeat(source: str, words: str, state: State) -> bool:
    previous = state.get("said")
    state["said"] = said = crc32("".join([source, *words.split()]).encode())
    return previous == said


def _stamped(found: list[Observation], ts: object, state: State) -> list[Observation]:
    injected = bool(state.get("subagent") or state.get("job"))
    return stamp(
        found, "codex-rollout", ts=ts, session=state.get("session"), project=state.get("cwd"), injected=injected
    )
