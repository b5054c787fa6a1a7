"""Codex's session rollouts. A message is written up to three times: for the model, as an event, and at the end."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.harness import is_injected, is_job, strip_harness
from kb_distill.logs.fields.jsontext import embedded
from kb_distill.logs.fields.prompts import answers
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, first, fold, name, number, objects, prose, text, texts
from kb_distill.logs.repositories import remote_mark
from kb_distill.records.observations import Observation
from kb_distill.text.keys import digest

FORMAT = "codex-rollout"
BOOKKEEPING = """compacted world_state token_usage_record inter_agent_communication inter_agent_communication_metadata
    dynamic_tools_updated realtime_item security_risk_score""".split()
KINDS = ("session_meta", "turn_context", "event_msg", "response_item", "retained_context", *BOOKKEEPING)
# Items with text that is neither the person's nor the agent's message.
ASIDES = """message agent_message reasoning Reasoning agent_reasoning agent_reasoning_raw_content error warning
    stream_error background_event undo_completed Extension""".split()
APPROVAL = "Implement the plan."  # sent for the person when they accept one
_exit_code = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.MULTILINE)


def matches(record: Record) -> bool:
    if "payload" in record:
        return record.get("type") in KINDS and type(record["payload"]) is dict
    return "instructions" in record and "id" in record and "timestamp" in record and "type" not in record


def read(record: Record, state: State) -> list[Observation] | None:
    talk = state.conversation_in(FORMAT)
    talk.ts = record.get("timestamp")
    if "payload" not in record:
        talk.memory["bare"] = True
        _open_session(record, talk)
        return []
    payload = fold(record["payload"])
    match record["type"]:
        case "session_meta":
            _open_session(payload, talk)
        case "turn_context":
            talk.project = name(payload.get("cwd")) or talk.project
        case "event_msg":
            return _event(payload, talk)
        case "response_item":
            return _response_item(payload, talk)
        case "retained_context" if payload.get("type") == "verified_answer":
            return talk.add([said for asked in objects(payload.get("questions")) for said in _answer(asked)])
    return []


def is_bare(state: State) -> bool:
    """The first versions wrote a header and then the model's items, with no envelope and no time of their own."""
    return state.conversation is not None and "bare" in state.conversation.memory


def read_bare(item: Record, state: State) -> list[Observation] | None:
    talk = state.conversation_in(FORMAT)
    if cwd := re.match(r"<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)", _words(item)):
        talk.project = cwd[1]
    return _response_item(item, talk)


def _words(item: Record) -> str:
    return prose(first(item, ("message", "content", "text")))


def _unread(item: Record) -> list[Observation] | None:
    """Most kinds of item are bookkeeping, but a new one that holds a message must not pass unnoticed."""
    return None if item.get("type") not in ASIDES and _words(item) else []


def _open_session(meta: Record, talk: Conversation) -> None:
    session = name(meta.get("id"))
    parent = name(meta.get("forkedfromid"))
    parents = (parent,) if parent else ()
    if session in talk.forked_from:  # a fork opens with a copy of its parent's log
        talk.forked_from += parents
        return
    talk.session = session
    talk.forked_from = parents
    talk.project = name(meta.get("cwd"))
    talk.remote = remote_mark(text(fold(meta.get("git")).get("repositoryurl")))
    source = meta.get("source")
    talk.scripted = source == "exec" or (type(source) is dict and "custom" not in fold(source))


def _event(event: Record, talk: Conversation) -> list[Observation] | None:
    item = fold(event.get("item")) if event.get("type") == "item_completed" else event
    match item.get("type"):
        case "user_message" | "UserMessage":
            return _prompt(_words(item), talk)
        case "agent_message" | "AgentMessage":
            return _reply(_words(item), item.get("phase"), talk)
        case "task_complete" | "turn_complete":
            return _reply(text(item.get("lastagentmessage")), "final_answer", talk)
        case "Plan":
            talk.memory["plan"] = _words(item)
            return []
        case "turn_aborted":
            talk.keep_working()
        case "thread_rolled_back":
            talk.rewind(int(number(item.get("numturns")) or 0))
            talk.memory["last message"] = None
        case "exec_command_end":
            return _command_end(item, item.get("callid"), talk)
        case "CommandExecution":
            return _call("Bash", item, item.get("id"), talk) + _command_end(item, item.get("id"), talk)
        case "FileChange" if type(changes := item.get("changes")) is dict:
            patch = "\n".join(f"*** Update File: {path}" for path in changes)
            return _call("apply_patch", patch, item.get("id"), talk)
        case "McpToolCall":
            tool = f"mcp__{text(item.get('server'))}__{text(item.get('tool'))}"
            talk.shown(prose(fold(item.get("result")).get("content")))
            return _call(tool, item.get("arguments"), item.get("id"), talk)
    return _unread(item)


def _response_item(item: Record, talk: Conversation) -> list[Observation] | None:
    match item.get("type"):
        case "message" if item.get("role") == "assistant":
            return _reply(_words(item), item.get("phase"), talk)
        case "message":
            talk.shown(_words(item))
            typed = [block for block in texts(item.get("content")) if not _is_context(block)]
            return _prompt("\n".join(typed), talk) if item.get("role") == "user" else []
        case "function_call" | "custom_tool_call":
            tool = "__".join(filter(None, (text(item.get("namespace")).rstrip("_"), text(item.get("name")))))
            tool = tool if tool.startswith("mcp__") else text(item.get("name"))
            return _call(tool, first(item, ("arguments", "input")), item.get("callid"), talk)
        case "function_call_output" | "custom_tool_call_output":
            return _output(item.get("output"), item.get("callid"), talk)
        case "local_shell_call":
            return _call("Bash", item.get("action"), item.get("callid"), talk)
        case "web_search_call":
            return _call("web_search", item.get("action"), None, talk)
    return _unread(item)


def _is_context(block: str) -> bool:
    """Codex adds tagged blocks in the person's role. A prompt that opens with a tag still arrives as an event."""
    return block.startswith("<") or (is_injected(block) and not is_job(block))


def _prompt(words: str, talk: Conversation) -> list[Observation]:
    if not words or _is_repeat("prompt", words, talk):
        return []
    proposed = talk.memory.pop("plan", None)
    if words != APPROVAL:
        return talk.prompt(words)
    last_turn = talk.said[talk.turn_starts[-1] :] if talk.turn_starts else talk.said
    proposals = [said for said in last_turn if said.source == "turn" and "<proposed_plan>" in said.content]
    found = talk.prompt(words)
    if not proposals:
        return talk.approve(proposed) + found
    proposals[-1].role = "plan"
    return found


def _answer(asked: Record) -> list[Observation]:
    chosen = text(asked.get("answer")).removeprefix("user_note: ").replace("\nuser_note: ", "\n")
    return answers({text(asked.get("question")): chosen})


def _reply(words: str, phase: object, talk: Conversation) -> list[Observation]:
    words = strip_harness(words)
    found = []
    if words and not _is_repeat("turn", words, talk):
        if phase == "commentary":
            return talk.narrate(words)
        talk.keep_working()  # only the last message closes a turn
        found = talk.reply(words)
    if phase == "final_answer":
        talk.end_turn()
    return found


def _is_repeat(source: str, words: str, talk: Conversation) -> bool:
    """Also notes the message, for the next call."""
    previous: int | None = talk.memory.get("last message")
    present = digest(source, "".join(words.split()))
    talk.memory["last message"] = present
    return present == previous


def _call(tool: str, given: object, call_id: object, talk: Conversation) -> list[Observation]:
    return [] if name(call_id) in talk.calls else talk.call(tool, given, call_id)


def _command_end(event: Record, call_id: object, talk: Conversation) -> list[Observation]:
    if event.get("status") == "declined":
        return []
    output = first(event, ("aggregatedoutput", "formattedoutput", "stderr", "stdout"))
    return _ended(call_id, output, event.get("exitcode"), talk)


def _output(output: object, call_id: object, talk: Conversation) -> list[Observation]:
    """What the model was told of a call: JSON in early versions, and since then a header and the output."""
    early = fold(embedded(output))
    if metadata := fold(early.get("metadata")):
        return _ended(call_id, early.get("output"), metadata.get("exitcode"), talk)
    whole = output if type(output) is str else prose(output)
    header, divider, body = whole.partition("\nOutput:")
    stated = _exit_code.search(header) if divider else None
    return _ended(call_id, body, stated[1], talk) if stated else _ended(call_id, whole, None, talk)


def _ended(call_id: object, output: object, exit_code: object, talk: Conversation) -> list[Observation]:
    return talk.exited(call_id, output if type(output) is str else "", exit_code)
