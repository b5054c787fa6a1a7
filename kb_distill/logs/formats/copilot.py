"""GitHub Copilot's session events, as its CLI and its VS Code extension write them."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.jsontext import embedded
from kb_distill.logs.fields.prompts import answers, prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, flag, fold, name, text
from kb_distill.logs.repositories import remote_mark
from kb_distill.records.observations import Observation

FORMAT = "copilot"
TELLING_KINDS = ("session.start", "session.resume", "session.journal_link", "user.message", "assistant.message")
ASIDES = ("assistant.reasoning", "system.message", "system.notification", "skill.invoked")  # they have a `content`
# The patterns are compiled on first use, since a hook never needs them.
# What VS Code sends in the person's place: a terminal's news, or a pressed button.
FROM_THE_EDITOR = r"\[Terminal \S+ notification:|@agent (?:Continue: \"|Try Again$)"
EXIT_NOTE = r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,9})>$"
ANSWER = r"(?s)User (?:responded|selected): (.*)"
FEEDBACK = r"(?s)The user rejected this tool call\. User feedback: (.*)"


def matches(record: Record) -> bool:
    return record.get("type") in TELLING_KINDS and type(record.get("data")) is dict


def read(record: Record, state: State) -> list[Observation] | None:
    if type(record.get("data")) is not dict:
        return None
    talk = state.conversation_in(FORMAT)
    kind = record.get("type")
    data = fold(record["data"])
    is_replayed = flag(record.get("checkpoint"))  # a long session goes on in a new file, which opens with a replay
    if record.get("agentid") or data.get("parenttoolcallid"):  # a subagent's events lie among its parent's
        return []
    if kind in ("session.start", "session.resume", "session.journal_link", "session.context_changed"):
        _locate(data, talk)
        if kind == "session.start" and talk.session and not is_replayed:
            talk.whole_sessions.add(talk.session)
        return []
    talk.ts = record.get("timestamp")
    talk.ref = record.get("id")
    return [] if is_replayed else _event(kind, data, talk)


def _locate(data: Record, talk: Conversation) -> None:
    context = fold(data.get("context")) or data
    talk.session = name(data.get("sessionid")) or talk.session
    if cwd := name(context.get("cwd")):
        host = text(context.get("repositoryhost"))
        repository = text(context.get("repository"))
        talk.project = name(context.get("gitroot")) or cwd
        talk.remote = remote_mark(f"https://{host}/{repository}") if host and repository else None


def _event(kind: object, data: Record, talk: Conversation) -> list[Observation] | None:
    match kind:
        case "user.message":
            return _user(data, talk) if type(data.get("content")) is str else None
        case "assistant.message":
            return _assistant(data, talk)
        case "tool.execution_start":
            return _call(data, talk)
        case "tool.execution_complete":
            return _result(data, talk)
        case "session.task_complete":
            return talk.reply(text(data.get("summary")))
        case "abort":
            talk.keep_working()
        case "hook.end":
            talk.shown(text(fold(data.get("output")).get("additionalcontext")))
    talk.shown(text(data.get("content")))
    is_message = text(kind).startswith(("user.", "assistant.")) and text(data.get("content")) and kind not in ASIDES
    return None if is_message else []


def _user(data: Record, talk: Conversation) -> list[Observation]:
    words = text(data["content"])
    source = text(data.get("source"))
    talk.shown(text(data.get("transformedcontent")))
    is_relayed = source not in ("", "user") or words == talk.memory.get("delegated")
    if not (is_relayed or flag(data.get("isautopilotcontinuation")) or re.match(FROM_THE_EDITOR, words)):
        return talk.prompt(words)
    talk.end_turn()
    talk.in_job |= source.startswith("schedule")
    return []


def _assistant(data: Record, talk: Conversation) -> list[Observation]:
    found = talk.reply(text(data.get("content")))
    if data.get("toolrequests") or data.get("phase") == "commentary":
        talk.keep_working()
    return found


def _call(data: Record, talk: Conversation) -> list[Observation]:
    tool = data.get("toolname")
    arguments = fold(embedded(data.get("arguments")))
    if tool == "ask_user":
        talk.memory["question"] = text(arguments.get("question") or arguments.get("message"))
    elif delegated := text(arguments.get("prompt")):  # VS Code has no mark for a subagent's prompt
        talk.memory["delegated"] = delegated
    return talk.call("Bash" if tool == "run_in_terminal" else tool, data.get("arguments"), data.get("toolcallid"))


def _result(data: Record, talk: Conversation) -> list[Observation]:
    """A command that fails is still a call that succeeded, so only the exit code tells."""
    call = talk.calls.get(name(data.get("toolcallid")) or "")
    output = text(fold(data.get("result")).get("content"))
    if feedback := re.match(FEEDBACK, text(fold(data.get("error")).get("message"))):
        return talk.add(prompt(feedback[1]))
    if call and call.tool == "ask_user" and (answer := re.match(ANSWER, output)):
        return talk.add(answers({talk.memory.get("question"): answer[1]}))
    exit_code = fold(data.get("shellexecution")).get("exitcode")
    if note := re.search(EXIT_NOTE, output):
        exit_code = note[1]
        output = output[: note.start()]
    return talk.exited(data.get("toolcallid"), output, exit_code)
