"""Claude Code's session transcripts. A key that is read here must also be listed in `lean.py`."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.prompts import answers, prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, flag, fold, name, objects, prose, text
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
USER_BLOCKS = ("text", "tool_result", "image", "document")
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
    talk = state.conversation_in(FORMAT)
    kind = record.get("type")
    found: list[Observation] | None = []
    if kind in ("user", "assistant"):
        _locate(record, talk)
        found = _message(record, talk)
    elif kind == "attachment":
        _locate(record, talk)
        found = _attachment(fold(record.get("attachment")), talk)
    elif kind == "queue-operation":
        _queue_operation(record, talk)
    elif kind == "saved_hook_context":
        talk.shown(prose(record.get("content")))
    elif record.get("subtype") in TURN_ENDS:
        talk.end_turn()
    _follow_branches(record, found or [], talk)
    return found


def _locate(record: Record, talk: Conversation) -> None:
    talk.ts = record.get("timestamp")
    talk.session = record.get("sessionid")
    talk.project = record.get("cwd")
    talk.ref = record.get("uuid")
    entrypoint = text(record.get("entrypoint"))
    talk.scripted = flag(record.get("issidechain")) or entrypoint == PRINT_MODE
    talk.embedded = entrypoint.startswith("sdk-")


def _follow_branches(record: Record, found: list[Observation], talk: Conversation) -> None:
    if "parentuuid" not in record or not (line := name(record.get("uuid"))):
        return
    parent = name(record["parentuuid"])
    if found or (record.get("type") in ("user", "assistant") and not flag(record.get("ismeta"))):
        talk.branches.add_message(line, parent, found, is_prompt=_is_prompt(record, found))
    else:
        talk.branches.add_aside(line, parent)


def _is_prompt(record: Record, found: list[Observation]) -> bool:
    """Whether the person opened a turn with this line, in words or by calling a skill."""
    if record["type"] != "user" or flag(record.get("issidechain")):
        return False
    content = fold(record["message"]).get("content")
    if type(content) is str and content.startswith("<command-message>"):
        return True
    typed = any(said.source == "prompt" and not said.injected for said in found)
    return typed and not any(block.get("type") == "tool_result" for block in objects(content))


def _message(record: Record, talk: Conversation) -> list[Observation] | None:
    message = fold(record["message"])
    content = message.get("content")
    if type(content) not in (str, list):
        return None
    blocks = [{"type": "text", "text": content}] if type(content) is str else objects(content)
    words = "\n".join(text(block.get("text")) for block in blocks if block.get("type") == "text").strip()
    if record["type"] == "assistant":
        unread = not words and any("text" in block and block.get("type") != "text" for block in blocks)
        return None if unread else _assistant(message, blocks, words, talk)
    if blocks and not any(block.get("type") in USER_BLOCKS for block in blocks):
        return None
    return _user(record, blocks, words, talk)


def _assistant(message: Record, blocks: list[Record], words: str, talk: Conversation) -> list[Observation]:
    if message.get("model") == "<synthetic>":
        return []
    found = talk.reply(words)
    for block in blocks:
        if block.get("type") == "tool_use":
            found += talk.call(block.get("name"), block.get("input"), block.get("id"))
            if block.get("name") == "ExitPlanMode":
                talk.memory["plan"] = text(fold(block.get("input")).get("plan"))
    if message.get("stopreason") == "tool_use":
        talk.keep_working()
    elif message.get("stopreason") == "end_turn":
        talk.end_turn()
    return found


def _user(record: Record, blocks: list[Record], words: str, talk: Conversation) -> list[Observation]:
    results = (block for block in blocks if block.get("type") == "tool_result")
    found = [said for result in results for said in _result(result, fold(record.get("tooluseresult")), talk)]
    if words.startswith("[Request interrupted"):
        talk.keep_working()
    elif words and _is_typed(record):
        found += _delivered(talk.prompt(words), talk)
    elif words:
        talk.end_turn()
        talk.shown(words)
    return found


def _is_typed(record: Record) -> bool:
    flagged = flag(record.get("ismeta")) or flag(record.get("iscompactsummary"))
    return not flagged and fold(record.get("origin")).get("kind") in (None, "human")


def _attachment(attachment: Record, talk: Conversation) -> list[Observation]:
    """A prompt typed while the agent was working, or what a hook or a file added."""
    if attachment.get("type") != "queued_command":
        talk.shown(prose(attachment.get("content")))
        return []
    queued = prompt(prose(attachment.get("prompt")))
    _delivered(queued, talk)
    is_prompt = attachment.get("commandmode") in (None, "prompt") and _is_typed(attachment)
    return talk.add(queued) if is_prompt else []


def _queue_operation(record: Record, talk: Conversation) -> None:
    """Some versions record a prompt that reaches the agent in mid-turn only as it enters and leaves the queue."""
    queue = talk.memory.setdefault("queue", [])
    operation, words = record.get("operation"), prose(record.get("content"))
    if operation == "enqueue":
        queue.append((words, record.get("timestamp")))
    elif operation == "popAll":  # taken back into the prompt box
        queue.clear()
    elif queue:
        place = next((place for place, (queued, _) in enumerate(queue) if queued == words), 0)
        words, typed_at = queue.pop(place)
        if operation == "remove" and not words.startswith("{"):  # that is a task's notice
            talk.ts, talk.ref = typed_at, None
            talk.late += talk.add([said for said in prompt(words) if not said.injected])


def _delivered(prompts: list[Observation], talk: Conversation) -> list[Observation]:
    """A queued prompt that has a line of its own counts there."""
    for said in prompts:
        talk.late = [queued for queued in talk.late if queued.content != said.content]
    return prompts


def _result(result: Record, details: Record, talk: Conversation) -> list[Observation]:
    """Any tool could print what a refusal or an answer opens with, so more must agree."""
    content = result.get("content")
    output = content if type(content) is str else prose(content)
    failed = flag(result.get("iserror"))
    call = talk.calls.get(name(result.get("tooluseid")) or "")
    if failed and output.startswith(REJECTIONS):
        said = re.split(r"[Tt]he user said:", output, maxsplit=1)[1:]
        return talk.add(prompt(text("".join(said).partition("\n\nNote: The user's next message")[0])))
    if call is None or call.tool == "AskUserQuestion":
        return talk.add(_answers(output, details))
    if call.tool == "ExitPlanMode" and not failed:
        return talk.approve(details.get("plan") or talk.memory.get("plan"))
    return talk.result(call.ref, text(output) if failed else output, failed)


def _answers(output: str, details: Record) -> list[Observation]:
    chosen = details.get("answers")
    if output.startswith(LISTED_ANSWERS):
        listed = output.partition('"')[2].rpartition('"')[0]
        pairs = (pair.partition('"="') for pair in listed.split('", "'))
        chosen = {question: answer for question, _, answer in pairs}
    annotations = details.get("annotations")
    notes = {asked: fold(note).get("notes") for asked, note in annotations.items()} if type(annotations) is dict else {}
    return answers(chosen) + answers(notes)
