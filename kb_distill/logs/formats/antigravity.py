"""Antigravity's transcripts, from its CLI and its editor. A line is a request, a response or a result."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.jsontext import parse_line
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, first, fold, name, objects, text
from kb_distill.records.observations import Observation

FORMAT = "antigravity"
# How a command's result opens, after its times. The wording has changed between versions.
OUTCOME = (
    r"(?:(?:Created|Completed) At: .*\s*)*(?:The c|C)ommand "
    r"(?:completed successfully|(?:failed with exit code:|exited with code) (-?\d{1,9}))\.?"
)
LABEL = r"(?m)^[ \t]*(?:Command output|Output|Stdout|Stderr):"


def matches(record: Record) -> bool:
    return "stepindex" in record and "source" in record and text(record.get("type")).isupper()


def read(record: Record, state: State) -> list[Observation] | None:
    talk = state.conversation_in(FORMAT)
    talk.ts = record.get("createdat")
    talk.ref = name(record.get("stepindex"))
    content = text(record.get("content"))
    if record.get("type") == "PLANNER_RESPONSE":
        return _response(content, objects(record.get("toolcalls")), talk)
    talk.shown(content)
    if record.get("type") == "USER_INPUT" and record.get("source") == "USER_EXPLICIT":
        _, start, rest = content.partition("<USER_REQUEST>")
        if content and not start:
            return None
        return talk.prompt(rest.partition("</USER_REQUEST>")[0].strip())
    return _result(content, talk) if record.get("source") == "MODEL" else []


def _response(words: str, calls: list[Record], talk: Conversation) -> list[Observation]:
    found = talk.reply(words)
    talk.memory["awaited"] = []
    for place, call in enumerate(calls):
        arguments = {key: _unquoted(value) for key, value in fold(call.get("args")).items()}
        call_id = f"{talk.ref}.{place}"
        talk.memory["awaited"].append(call_id)
        if call.get("name") == "run_command":
            _locate(text(arguments.get("cwd")), talk)
            found += talk.call("Bash", {"command": arguments.get("commandline")}, call_id)
        else:
            path = first(arguments, ("targetfile", "absolutepath", "directorypath"))
            found += talk.call(call.get("name"), arguments | {"path": path}, call_id)
    return found


def _unquoted(argument: object) -> object:
    """The short transcript writes each argument as JSON, and the full one as it is."""
    try:
        return parse_line(argument) if type(argument) is str and argument.startswith('"') else argument
    except ValueError:
        return argument


def _locate(cwd: str, talk: Conversation) -> None:
    """A transcript names no folder, so that of its first command stands for all of it."""
    if cwd and not talk.project and ".gemini" not in cwd:  # that is the agent's own scratch folder
        talk.project = cwd
        for observation in talk.said:
            observation.project = cwd


def _result(content: str, talk: Conversation) -> list[Observation]:
    """A result does not name its call, but they come in the same order."""
    awaited = talk.memory.get("awaited")
    call_id = awaited.pop(0) if awaited else None
    outcome = re.match(OUTCOME, content)
    if not outcome:
        return []
    return talk.exited(call_id, re.sub(LABEL, "", content[outcome.end() :]), outcome[1] or 0)
