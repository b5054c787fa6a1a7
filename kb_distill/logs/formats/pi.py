"""Pi's sessions: a header, and then a tree of entries that each name their parent."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, flag, fold, name, objects, prose
from kb_distill.records.observations import Observation

FORMAT = "pi"
BOOKKEEPING = """model_change thinking_level_change compaction branch_summary context_edit custom custom_message label
    session_info usage""".split()
# A skill that the person called, or the files that they named, stand before their words.
ATTACHED = r'(?s)(?:<skill name=".*?\n</skill>\s*|<file name=".*?</file>\s*)*'
EXIT_NOTE = r"Command exited with code (-?\d{1,9})$"


def matches(record: Record) -> bool:
    if record.get("type") == "session":
        return "id" in record and "cwd" in record and "timestamp" in record and "content" not in record
    return record.get("type") == "message" and "parentid" in record and "role" in fold(record.get("message"))


def read(record: Record, state: State) -> list[Observation] | None:
    talk = state.conversation_in(FORMAT)
    kind = record.get("type")
    entry = name(record.get("id"))
    parent = name(record.get("parentid"))
    if kind == "session":
        talk.session = entry
        talk.project = record.get("cwd")
        return []
    message = fold(record.get("message"))
    if message.get("role") not in ("user", "assistant", "toolResult"):
        talk.shown(prose((message or record).get("content")))
        talk.branches.add_aside(entry, parent)
        return [] if kind in BOOKKEEPING or "role" in message else None
    if not isinstance(message.get("content"), str | list):
        return None
    talk.ts = record.get("timestamp")
    talk.ref = entry
    found = _message(message, talk)
    talk.branches.add_message(entry, parent, found)
    if message["role"] == "user" and "parentid" in record:  # the first version had no tree
        talk.branches.mark_prompt(entry, talk.session)
    return found


def _message(message: Record, talk: Conversation) -> list[Observation]:
    words = prose(message["content"])
    if message["role"] == "user":
        talk.shown(words)
        return talk.prompt(re.sub(ATTACHED, "", words, count=1))
    if message["role"] == "toolResult":
        return _result(message, words, talk)
    found = talk.reply(words)
    for block in objects(message["content"]):
        if block.get("type") == "toolCall":
            found += talk.call(block.get("name"), block.get("arguments"), block.get("id"))
    if message.get("stopreason") in ("toolUse", "aborted", "error"):
        talk.keep_working()
    talk.end_turn()
    return found


def _result(message: Record, output: str, talk: Conversation) -> list[Observation]:
    """An error with no exit code is an interrupt, a timeout or a call that an extension has blocked."""
    if not flag(message.get("iserror")):
        return talk.exited(message.get("toolcallid"), output, 0)
    note = re.search(EXIT_NOTE, output)
    if not note:
        return []
    return talk.exited(message.get("toolcallid"), output[: note.start()].replace("(no output)", ""), note[1])
