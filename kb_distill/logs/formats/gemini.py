"""Gemini CLI's chats: a header and messages, or in older versions one object that holds both.

A message is written again under its id whenever it gains something, such as a finished call.
"""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.jsontext import embedded
from kb_distill.logs.fields.prompts import answers, prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, fold, name, objects, prose, text, texts
from kb_distill.records.observations import Observation

FORMAT = "gemini"
NOTICES = ("info", "error", "warning")
# Parts that the CLI writes in the person's role.
OWN_PARTS = (
    "<session_context>",
    "<hook_context>",
    "<system_note>",
    "<state_snapshot>",
    "[System: ",
    "System: Potential loop",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:",
)
NUDGE = "Please continue."
ATTACHED_FILES = "--- Content from referenced files ---"
INTERRUPTED = "[The previous response was interrupted"
PLAN_FEEDBACK = "Plan rejected. User feedback: "
# The exit code among the lines that follow a command's output.
AFTER_OUTPUT = (
    r"\n(?:Error: \(none\)\n)?Exit Code: (-?\d{1,9})(?=\n(?:Signal|Background PIDs|Process Group|</untrusted)|$)"
)


def matches(record: Record) -> bool:
    if record.get("type") == "gemini":
        return "id" in record and "model" in record
    return _is_header(record)


def _is_header(record: Record) -> bool:
    is_marked = "projecthash" in record or ("starttime" in record and "lastupdated" in record)
    return is_marked and "sessionid" in record and "content" not in record


def read(record: Record, state: State) -> list[Observation] | None:
    talk = state.conversation_in(FORMAT)
    if _is_header(record):
        talk.session = record.get("sessionid")
        talk.scripted = record.get("kind") == "subagent"
        return _history(record, talk)
    if "$set" in record or "$patch" in record:  # a patch only changes what the model is shown from now on
        changes = fold(record.get("$set"))
        found = _history(changes, talk)
        if "$patch" in record or "messages" in changes:
            talk.memory["replaying"] = False
        return found
    if "$rewindto" in record:
        talk.withdraw_from(talk.message_starts.get(text(record["$rewindto"]), len(talk.said)))
        return []
    return _message(record, talk)


def _history(holder: Record, talk: Conversation) -> list[Observation] | None:
    """Messages in a list. Those that have had a line of their own are in the model's form here, so the line stands."""
    found = []
    for message in objects(holder.get("messages")):
        if name(message.get("id")) not in talk.message_starts:
            if (said := _message(message, talk)) is None:
                return None
            found += said
    return found


def _message(message: Record, talk: Conversation) -> list[Observation] | None:
    kind = message.get("type")
    ref = name(message.get("id"))
    if kind not in ("user", "gemini", "model", *NOTICES):
        return None
    talk.ts = message.get("timestamp")
    talk.ref = ref
    if ref:
        talk.message_starts.setdefault(ref, len(talk.said))
    if kind in NOTICES:
        if message.get("content") == "Request cancelled.":
            talk.keep_working()
        return []
    if kind == "user":
        return _user(message, talk)
    if "model" in message:
        talk.memory["replaying"] = False
    return [] if talk.memory.get("replaying") else _gemini(message, talk)


def _user(message: Record, talk: Conversation) -> list[Observation]:
    sent = prose(message.get("content"))
    talk.shown(sent)
    if "<state_snapshot>" in sent and "</state_snapshot>" in sent:
        talk.memory["replaying"] = True  # after a summary, the latest messages are written again under new ids
    parts = texts(message.get("displaycontent") or message.get("content"))
    typed = "\n".join(part for part in parts if not part.startswith(OWN_PARTS)).partition(ATTACHED_FILES)[0].strip()
    if talk.memory.get("replaying") or typed in ("", NUDGE) or _rewrite(typed, talk):
        return []
    return _remember(talk.prompt(typed), talk)


def _gemini(message: Record, talk: Conversation) -> list[Observation]:
    content = message.get("content")
    words = text(content) or prose([part for part in objects(content) if not part.get("thought")])
    found = []
    if words and not words.startswith(INTERRUPTED) and not _rewrite(words, talk):
        found = _remember(talk.reply(words), talk)
    for call in objects(message.get("toolcalls")):
        if name(call.get("id")) not in talk.calls:
            tool = "Bash" if call.get("name") == "run_shell_command" else call.get("name")
            found += talk.call(tool, call.get("args"), call.get("id"))
        if call.get("status") == "success" and name(call.get("id")) not in talk.ended_calls:
            found += _result(call, talk)
    return found


def _remember(found: list[Observation], talk: Conversation) -> list[Observation]:
    if found and talk.ref:
        talk.memory.setdefault("texts", {})[talk.ref] = found[0]
    return found


def _rewrite(words: str, talk: Conversation) -> bool:
    """Gives the words to the present message's observation, if it has one already."""
    earlier = talk.memory.get("texts", {}).get(talk.ref)
    if earlier:
        reworded = prompt(words) if earlier.source == "prompt" else []
        earlier.content = reworded[0].content if reworded else words
    return earlier is not None


def _result(call: Record, talk: Conversation) -> list[Observation]:
    responses = [fold(fold(part.get("functionresponse")).get("response")) for part in objects(call.get("result"))]
    output = prose([response.get("output") for response in responses])
    if stated := re.search(AFTER_OUTPUT, output):  # newer versions state it only for a failure
        printed = output[: stated.start()].partition("Output: ")[2].removeprefix("(empty)")
        return talk.exited(call.get("id"), printed, stated[1])
    found = talk.exited(call.get("id"), output, 0)
    if call.get("name") == "ask_user":
        chosen = fold(fold(embedded(output)).get("answers"))
        questions = objects(fold(call.get("args")).get("questions"))
        found += talk.add(
            answers({text(asked.get("question")): chosen.get(str(n)) for n, asked in enumerate(questions)})
        )
    elif call.get("name") == "exit_plan_mode" and output.startswith(PLAN_FEEDBACK):
        found += talk.add(prompt(output.removeprefix(PLAN_FEEDBACK).partition("\n\nThe plan is stored at")[0]))
    return found
