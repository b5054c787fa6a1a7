"""Codex's session rollouts. A message is written up to three times: for the model, as an event, and at the end."""

from zlib import crc32

from kb_distill.formats.harness import is_injected, is_job, strip_injected
from kb_distill.formats.origin import stamp
from kb_distill.formats.prompts import prompt
from kb_distill.formats.state import State, hold, is_recent_call, release, remember_call
from kb_distill.formats.tools import tool_call
from kb_distill.formats.values import Record, first, fold, name, prose, text, texts
from kb_distill.records import Observation

BOOKKEEPING = ("compacted", "world_state", "inter_agent_communication", "inter_agent_communication_metadata")
KINDS = ("session_meta", "turn_context", "event_msg", "response_item", *BOOKKEEPING)


def matches(record: Record) -> bool:
    return record.get("type") in KINDS and type(record.get("payload")) is dict


def read(record: Record, state: State) -> list[Observation]:
    state["agent"] = True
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


def _open_session(meta: Record, state: State) -> None:
    session = name(meta.get("id"))
    if session and session == state.get("parent"):
        return  # a fork opens with a copy of its parent's log
    state["session"], state["parent"] = session, name(meta.get("forkedfromid"))
    state["cwd"] = name(meta.get("cwd"))
    state["subagent"] = type(meta.get("source")) is dict and "custom" not in fold(meta["source"])


def _event(event: Record, ts: object, state: State) -> list[Observation]:
    item = fold(event.get("item")) if event.get("type") == "item_completed" else event
    match item.get("type"):
        case "user_message" | "UserMessage":
            return _prompt(prose(first(item, ("message", "content"))), ts, state)
        case "agent_message" | "AgentMessage":
            return _reply(prose(first(item, ("message", "content"))), item.get("phase"), ts, state)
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
    return []


def _response_item(item: Record, ts: object, state: State) -> list[Observation]:
    match item.get("type"):
        case "message" if item.get("role") == "user":
            # Codex adds its context in the person's role, a tagged block at a time.
            typed = [block for block in texts(item.get("content")) if not _is_context(block)]
            return _prompt("\n".join(typed), ts, state)
        case "message" if item.get("role") == "assistant":
            return _reply(prose(item.get("content")), item.get("phase"), ts, state)
        case "function_call" | "custom_tool_call":
            tool = "__".join(filter(None, (text(item.get("namespace")).rstrip("_"), text(item.get("name")))))
            tool = tool if tool.startswith("mcp__") else text(item.get("name"))
            return _call(tool, first(item, ("arguments", "input")), item.get("callid"), ts, state)
        case "local_shell_call":
            return _call("Bash", item.get("action"), item.get("callid"), ts, state)
        case "web_search_call":
            return _call("web_search", item.get("action"), None, ts, state)
    return []


def _is_context(block: str) -> bool:
    return (block.startswith("<") and block.endswith(">")) or (is_injected(block) and not is_job(block))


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
