"""Claude Code's session transcripts."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.prompts import answers, prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, flag, fold, prose, text
from kb_distill.logs.formats.claude_lines import Block, Details, Line, Message, line_of
from kb_distill.records.observations import Observation

FORMAT = "claude-transcript"
BOOKKEEPING = frozenset(
    """queue-operation last-prompt custom-title ai-title declined-call file-history-snapshot file-history-delta
    attribution-snapshot content-replacement task-summary agent-name agent-setting pr-link worktree-state
    saved_hook_context frame-link api-request api-request-blob api-request-shape bridge-session relocated
    cost-state""".split()
)
COMMON_WORDS = ("system", "progress", "summary", "result", "attachment")  # kinds that any log might have
SIDE_FILE_KEYS = ("customtitle", "agenttype")  # of the small files beside a transcript
USER_BLOCKS = {"text", "tool_result", "image", "document"}
TURN_ENDS = ("turn_duration", "stop_hook_summary")
REJECTIONS = ("The user doesn't want to", "Permission for this")
LISTED_ANSWERS = ("User has answered", "Your questions have been answered")
PRINT_MODE = "sdk-cli"  # the entry point of `claude -p`


def matches(record: Record) -> bool:
    kind = record.get("type")
    if type(kind) is not str:
        return next(iter(record), None) in SIDE_FILE_KEYS and record.keys().isdisjoint(("content", "text", "sessionid"))
    if kind in ("user", "assistant"):
        return type(record.get("message")) is dict
    if kind in COMMON_WORDS:
        return not record.keys().isdisjoint(("uuid", "leafuuid", "parentuuid", "subtype"))
    return kind in BOOKKEEPING


def read(record: Record, state: State) -> list[Observation] | None:
    kind = record.get("type")
    line = line_of(record)
    if kind in ("user", "assistant"):
        return read_line(line, state)
    talk = state.conversation_in(FORMAT)
    found = []
    if kind == "attachment":
        _locate(line, talk)
        found = _attachment(fold(record.get("attachment")), talk)
    elif kind == "queue-operation":
        _queue_operation(record, talk)
    elif kind == "saved_hook_context":
        talk.shown(prose(record.get("content")))
    elif record.get("subtype") in TURN_ENDS:
        talk.end_turn()
    if found:
        talk.branches.add_message(line.uuid, line.parent_uuid, found)
    else:
        talk.branches.add_aside(line.uuid, line.parent_uuid)
    return found


def read_line(line: Line, state: State) -> list[Observation] | None:
    """None for a message in a form that is not known."""
    talk = state.conversation_in(FORMAT)
    if line.type == "progress":
        talk.branches.add_aside(line.uuid, line.parent_uuid)
        return []
    if line.message is None:
        return None
    _locate(line, talk)
    content = line.message.content
    blocks = [Block("text", content)] if isinstance(content, str) else content
    found = _user(line, blocks, talk) if line.type == "user" else _assistant(line.message, blocks, talk)
    if line.is_meta:
        talk.branches.add_aside(line.uuid, line.parent_uuid)
    else:
        talk.branches.add_message(line.uuid, line.parent_uuid, found or [])
        if line.type == "user" and line.names_parent and not line.is_sidechain and _opens_turn(blocks, found or []):
            talk.branches.mark_prompt(line.uuid, line.session_id)
    return found


def _locate(line: Line, talk: Conversation) -> None:
    talk.ts = line.timestamp
    talk.session = line.session_id
    talk.project = line.cwd
    talk.ref = line.uuid
    talk.scripted = line.is_sidechain or line.entrypoint == PRINT_MODE
    talk.embedded = line.entrypoint.startswith("sdk-")


def _opens_turn(blocks: list[Block], found: list[Observation]) -> bool:
    """Whether the person did so with this message, in words or by calling a skill."""
    if not blocks or blocks[0].type == "tool_result":
        return False
    is_skill = (blocks[0].text or "").startswith("<command-message>")
    return is_skill or any(said.source == "prompt" and not said.injected for said in found)


def _words(blocks: list[Block]) -> str:
    return "\n".join([text(block.text) for block in blocks if block.type == "text"]).strip()


def _assistant(message: Message, blocks: list[Block], talk: Conversation) -> list[Observation] | None:
    if message.model == "<synthetic>":
        return []
    words = _words(blocks)
    found = talk.reply(words) if words else []
    for block in blocks:
        if block.type == "tool_use":
            found += talk.call(block.name, block.input, block.id)
            if block.name == "ExitPlanMode":
                talk.memory["plan"] = text(fold(block.input).get("plan"))
        elif block.text and block.type != "text" and not found:
            return None
    if message.stop_reason == "tool_use":
        talk.keep_working()
    elif message.stop_reason == "end_turn":
        talk.end_turn()
    return found


def _user(line: Line, blocks: list[Block], talk: Conversation) -> list[Observation] | None:
    if blocks and USER_BLOCKS.isdisjoint([block.type for block in blocks]):
        return None
    found = []
    for block in blocks:
        if block.type == "tool_result":
            details = line.tool_use_result
            found += _result(block, details if isinstance(details, Details) else Details(), talk)
    if not (words := _words(blocks)):
        return found
    if words.startswith("[Request interrupted"):
        talk.keep_working()
    elif not (line.is_meta or line.is_compact_summary) and _is_human(line.origin):
        found += _delivered(talk.prompt(words), talk)
    else:
        talk.end_turn()
        talk.shown(words)
    return found


def _is_human(origin: object) -> bool:
    return fold(origin).get("kind") in (None, "human")


def _attachment(attachment: Record, talk: Conversation) -> list[Observation]:
    """A prompt typed while the agent was working, or what a hook or a file added."""
    if attachment.get("type") != "queued_command":
        talk.shown(prose(attachment.get("content")))
        return []
    queued = _delivered(prompt(prose(attachment.get("prompt"))), talk)
    is_prompt = attachment.get("commandmode") in (None, "prompt") and not flag(attachment.get("ismeta"))
    return talk.add(queued) if is_prompt and _is_human(attachment.get("origin")) else []


def _queue_operation(record: Record, talk: Conversation) -> None:
    """Some versions record a prompt that reaches the agent in mid-turn only as it enters and leaves the queue."""
    queue = talk.memory.setdefault("queue", [])
    operation = record.get("operation")
    words = prose(record.get("content"))
    if operation == "enqueue":
        queue.append((words, record.get("timestamp")))
    elif operation == "popAll":  # taken back into the prompt box
        queue.clear()
    elif queue:
        place = next((place for place, (queued, _) in enumerate(queue) if queued == words), 0)
        words, typed_at = queue.pop(place)
        if operation == "remove" and not words.startswith("{"):  # that is a task's notice
            talk.ts = typed_at
            talk.ref = None
            talk.late += talk.add([said for said in prompt(words) if not said.injected])


def _delivered(prompts: list[Observation], talk: Conversation) -> list[Observation]:
    """A queued prompt that has a line of its own counts there."""
    for said in prompts:
        talk.late = [queued for queued in talk.late if queued.content != said.content]
    return prompts


def _result(result: Block, details: Details, talk: Conversation) -> list[Observation]:
    """Any tool could print the words of a refusal or an answer, so the error flag or the call must agree too."""
    output = _words(result.content) if isinstance(result.content, list) else result.content or ""
    call = talk.calls.get(result.tool_use_id or "")
    if result.is_error and output.startswith(REJECTIONS):
        said = re.search(r"(?s)[Tt]he user said:(.*)", output)
        return talk.add(prompt(text(said[1].partition("\n\nNote: The user's next message")[0]))) if said else []
    if call is None or call.tool == "AskUserQuestion":
        return talk.add(_answers(output, details))
    if call.tool == "ExitPlanMode" and not result.is_error:
        return talk.approve(details.plan or talk.memory.get("plan"))
    return talk.result(call.ref, output, result.is_error)


def _answers(output: str, details: Details) -> list[Observation]:
    chosen = details.answers
    if output.startswith(LISTED_ANSWERS):
        listed = output.partition('"')[2].rpartition('"')[0]
        pairs = (pair.partition('"="') for pair in listed.split('", "'))
        chosen = {question: answer for question, _, answer in pairs}
    annotations = details.annotations
    notes = {asked: fold(note).get("notes") for asked, note in annotations.items()} if type(annotations) is dict else {}
    return answers(chosen) + answers(notes)
