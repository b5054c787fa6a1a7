"""VS Code's own record of a Copilot chat: one object, or a first version of it and then a patch a line."""

import re
from typing import Any

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, first, flag, fold, fold_key, name, number, objects, text
from kb_distill.logs.formats.copilot import FROM_THE_EDITOR
from kb_distill.records.observations import Observation

FORMAT = "copilot-chat"
# The kinds of line.
WHOLE = 0
SET = 1
PUSH = 2
DELETE = 3
UNFINISHED = (0, 2, 3, 4)  # the states of a response: pending, cancelled, failed, waiting for the person


def matches(record: Record) -> bool:
    chat = _chat_in(record)
    return type(chat.get("requests")) is list and ("creationdate" in chat or "responderusername" in chat)


def _chat_in(record: Record) -> Record:
    return fold(record.get("v")) if number(record.get("kind")) == WHOLE else record


def read(record: Record, state: State) -> list[Observation] | None:
    """Any line may change any request, so nothing is known before `replayed`."""
    talk = state.conversation_in(FORMAT)
    if matches(record):
        chat = _chat_in(record)
        found = replayed(talk) if name(chat.get("sessionid")) != talk.session else []
        talk.session = name(chat.get("sessionid"))
        talk.memory["chat"] = chat
        return found
    if number(record.get("kind")) not in (SET, PUSH, DELETE) or type(record.get("k")) is not list:
        return None
    if record["k"][:1] != ["requests"]:  # the title, or the draft in the input box
        return []
    try:
        _apply(record, talk.memory["chat"])
    except (LookupError, TypeError, ValueError, OverflowError):  # it changes what a damaged line held
        talk.memory["has gaps"] = True
    return []


def _apply(patch: Record, chat: Record) -> None:
    *path, last = map(_step, patch["k"])
    holder: Any = chat
    for key in path:
        if type(holder[key]) is dict:
            holder[key] = fold(holder[key])
        holder = holder[key]
    if type(holder) is dict and type(last) is not str:
        return
    if number(patch["kind"]) != PUSH:
        holder[last] = patch.get("v")
    elif type(holder) is dict and type(items := holder.setdefault(last, [])) is list:
        start = int(patch.get("i", len(items)))  # a push first cuts the list to this length
        items[start:] = patch.get("v") or []


def _step(key: object) -> int | str:
    place = number(key)
    return fold_key(text(key)) if place is None else int(place)


def replayed(talk: Conversation) -> list[Observation]:
    """The conversation as it stands after the last line."""
    start = len(talk.said)
    for request in objects(talk.memory.pop("chat", {}).get("requests")):
        turn = len(talk.said)
        talk.ts = request.get("timestamp")
        talk.ref = request.get("requestid")
        _request(request, talk)
        _response(request, talk)
        if request.get("shouldberemovedonsend"):  # undone, and gone with the next prompt
            talk.withdraw_from(turn)
    if talk.session and "has gaps" not in talk.memory:
        talk.whole_sessions.add(talk.session)
    for line, observation in enumerate(talk.said, 1):  # a request and its response have one time
        observation.line = line
    return talk.said[start:]


def _request(request: Record, talk: Conversation) -> None:
    words = text(fold(request.get("message")).get("text"))
    if not (request.get("confirmation") or flag(request.get("issysteminitiated")) or re.match(FROM_THE_EDITOR, words)):
        talk.prompt(words)
    details = fold(fold(request.get("result")).get("metadata"))
    for sent in objects(details.get("renderedusermessage")) + objects(details.get("renderedglobalcontext")):
        talk.shown(text(sent.get("text")))


def _response(request: Record, talk: Conversation) -> None:
    """Its text comes in pieces, around each name of a file."""
    pieces: list[str] = []
    for part in objects(request.get("response")):
        if part.get("kind") == "toolInvocationSerialized":
            talk.reply(text("".join(pieces)))
            pieces = []
            if not part.get("subagentinvocationid") and name(part.get("toolcallid")) not in talk.calls:
                _tool(part, talk)
        elif part.get("kind") == "inlineReference":
            pieces.append(f"`{_name_of(part)}`")
        elif "kind" not in part and type(part.get("value")) is str and not re.fullmatch(r"\s*```+\s*", part["value"]):
            pieces.append(part["value"])  # a bare fence is the frame around an edit
    talk.reply(text("".join(pieces)))
    if flag(request.get("iscanceled")) or fold(request.get("modelstate")).get("value") in UNFINISHED:
        talk.keep_working()
    talk.end_turn()


def _name_of(part: Record) -> str:
    target = fold(part.get("inlinereference"))
    path = text(target.get("path") or fold(target.get("uri")).get("path"))
    return text(part.get("name")) or text(target.get("name")) or path.rpartition("/")[2]


def _tool(part: Record, talk: Conversation) -> None:
    """Only a terminal's call is recorded with its input."""
    call_id = part.get("toolcallid")
    details = fold(part.get("toolspecificdata"))
    command = first(fold(details.get("commandline")), ("useredited", "original")) or details.get("command")
    talk.call("Bash" if command else part.get("toolid"), {"command": command}, call_id)
    output = text(fold(details.get("terminalcommandoutput")).get("text"))
    talk.exited(call_id, output, fold(details.get("terminalcommandstate")).get("exitcode"))
