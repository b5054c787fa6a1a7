"""Cursor's agent transcripts. They hold no ids, no tool output and no folder, and only a prompt has a time."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, fold, objects, prose, text
from kb_distill.records.observations import Observation

FORMAT = "cursor"
HIDDEN_THINKING = "[REDACTED]"
APPROVAL = "Implement the plan as specified, it is attached for your reference."  # it follows the plan's title
# Cursor writes these as a query of the person's, when a background task ends or a button is pressed.
OWN_QUERIES = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
    "Execute the selected diff-tab",
    "You are the forked subagent",
)


def matches(record: Record) -> bool:
    if record.get("type") == "turn_ended":
        return "status" in record
    if "type" in record or record.get("role") not in ("user", "assistant"):
        return False
    return type(fold(record.get("message")).get("content")) is list


def read(record: Record, state: State) -> list[Observation] | None:
    talk = state.conversation_in(FORMAT)
    content = fold(record.get("message")).get("content")
    if record.get("type") == "turn_ended":
        if record.get("status") in ("aborted", "error"):
            talk.keep_working()
        talk.end_turn()
        return []
    has_new_block = any(
        block.get("text") and block.get("type") not in ("text", "thinking") for block in objects(content)
    )
    if not isinstance(content, str | list) or (has_new_block and not _words(content)):
        return None
    match record.get("role"):
        case "user":
            return _user(_words(content), talk)
        case "assistant":
            return _assistant(content, talk)
    return []


def _words(content: object) -> str:
    return text(content) or prose([block for block in objects(content) if block.get("type") == "text"])


def _user(row: str, talk: Conversation) -> list[Observation]:
    talk.shown(row)
    context, query = _split(row)
    if time := re.search(r"<timestamp>([^<]*)</timestamp>", context):
        talk.ts = time[1].replace("(", "").replace(")", "")  # the zone is written as "(UTC+2)"
    if query is not None:
        talk.memory["marks queries"] = True
    elif not (talk.memory.get("marks queries") or row.startswith(("<", "["))):
        query = row
    if query and APPROVAL in query:
        talk.end_turn()
        return talk.approve(talk.memory.pop("plan", None))
    if query and not query.startswith(OWN_QUERIES):
        return talk.prompt(query)
    talk.end_turn()
    return []


def _split(row: str) -> tuple[str, str | None]:
    """What Cursor put before the query, and the query. That comes last, and an attached file may hold its tags too."""
    before_end, end, _ = row.rpartition("</user_query>")
    context, start, query = before_end.rpartition("<user_query>")
    return (context, query.strip()) if start and end else (row, None)


def _assistant(content: object, talk: Conversation) -> list[Observation]:
    found = talk.reply(_words(content).removesuffix(HIDDEN_THINKING).strip())
    for block in objects(content):
        if block.get("type") == "tool_use":
            found += talk.call(block.get("name"), block.get("input"), None)
            if block.get("name") == "CreatePlan":
                talk.memory["plan"] = text(fold(block.get("input")).get("plan"))
    return found
