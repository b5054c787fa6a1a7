"""OpenCode's conversations. Its database has had two layouts; `files.opencode_database` gives both in one shape."""

import re

from kb_distill.logs.conversation.turns import Conversation
from kb_distill.logs.fields.jsontext import embedded
from kb_distill.logs.fields.prompts import answers, prompt
from kb_distill.logs.fields.values import Record, first, flag, fold, name, objects, prose, text, texts
from kb_distill.records.observations import Observation

FORMAT = "opencode"
QUOTED = r'"((?:\\"|[^"])*+)"'  # `opencode run` puts its argument in quotes
FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "
# The prompt behind its own `/init`, in two versions. It is stored as if the person had typed them.
OWN_PROMPTS = (
    "Create or update `AGENTS.md` for this repository.",
    "Please analyze this codebase and create an AGENTS.md file",
)


def read_session(session: Record, messages: list[Record]) -> list[Observation]:
    """Each message has its `id`, `role`, `created` and `parts`, which is None if it has a form that is not known."""
    talk = Conversation(format=FORMAT, session=session.get("id"), project=session.get("directory"))
    talk.scripted = bool(session.get("parentid"))
    undone_from = fold(embedded(session.get("revert"))).get("messageid")  # undone messages stay until the next prompt
    first_undone = None
    for line, message in enumerate(messages, 1):
        talk.line = line
        if undone_from and message["id"] == undone_from:
            first_undone = len(talk.said)
        talk.ts = message["created"]
        talk.ref = name(message["created"]) or message["id"]  # a fork's copy has a new id, but keeps its time
        if message["role"] == "user":
            _user(message["parts"] or [], talk)
        elif message["role"] == "assistant" and message.get("summary") is not True:
            _assistant(message, talk)
        else:
            talk.shown(text(message.get("text")))
    if first_undone is not None:
        talk.withdraw_from(first_undone)
    found = talk.said
    talk.finish()
    return found


def _user(parts: list[Record], talk: Conversation) -> None:
    written = [part for part in parts if part.get("type") == "text"]
    talk.shown(prose(written))
    typed = prose([part for part in written if not (flag(part.get("synthetic")) or flag(part.get("ignored")))])
    if quoted := re.fullmatch(QUOTED, typed):
        typed = quoted[1].replace('\\"', '"')
    if typed and not typed.startswith(OWN_PROMPTS):
        talk.prompt(typed)
    talk.end_turn()


def _assistant(message: Record, talk: Conversation) -> None:
    parts = message["parts"] or []
    talk.reply(prose([part for part in parts if part.get("type") == "text" and not flag(part.get("synthetic"))]))
    for part in parts:
        if part.get("type") == "tool":
            _tool(part, talk)
    reasons = [message.get("finish"), *(part.get("reason") for part in parts if part.get("type") == "step-finish")]
    if "stop" in reasons:
        talk.end_turn()
    elif any(reasons) or message.get("error"):
        talk.keep_working()


def _tool(part: Record, talk: Conversation) -> None:
    tool = first(part, ("tool", "name"))
    call_id = first(part, ("callid", "id"))
    state = fold(part.get("state"))
    if state.get("status") in ("pending", "streaming"):  # its input is not whole yet
        talk.keep_working()
        return
    talk.call(tool, state.get("input"), call_id)
    details = fold(state.get("metadata"))
    error = state.get("error")
    refusal = text(error) or text(fold(error).get("message"))
    if refusal.startswith(FEEDBACK):
        talk.add(prompt(refusal.removeprefix(FEEDBACK)))
    elif tool == "question" and type(chosen := details.get("answers")) is list:
        questions = [text(asked.get("question")) for asked in objects(fold(state.get("input")).get("questions"))]
        talk.add(answers({asked: ", ".join(texts(picked)) for asked, picked in zip(questions, chosen, strict=False)}))
    else:
        output = prose(first(state, ("output", "content"))).removeprefix("(no output)")
        talk.exited(call_id, output, details.get("exit"))
