"""amp-mem's rows. They name no tool and no source, so both are recovered from how the plugin words them."""

import re

from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, text
from kb_distill.logs.formats import homemade
from kb_distill.records.observations import Observation

TOOLS = {
    "Searched Gmail": "mcp__gmail__search_tool",
    "Read email": "mcp__gmail__read_message_tool",
    "Drafted email": "mcp__gmail__draft_tool",
    "Searched Slack": "mcp__slack__search_messages",
    "Posted to Slack": "mcp__slack__slack_post_message",
    "Searched Linear": "mcp__linear__linear_searchIssues",
    "Created Linear issue": "mcp__linear__linear_createIssue",
    "Updated Linear issue": "mcp__linear__linear_updateIssue",
    "Searched Google Drive": "mcp__gdrive__search",
    "Created Google Doc": "mcp__gdrive__gdrive_create_doc",
    "Fetched Notion page": "mcp__notion__notion_fetch",
    "Created calendar event": "mcp__gcal__gcal_create_event",
    "Edited instruction surfaces": "edit_file",
}
_turn_footer = re.compile(r"^(?:Tools used:.*|Source: T-\S+; captured: \S+)\Z", re.MULTILINE)


def matches(record: Record) -> bool:
    return "summary" in record and "topic" in record and record.keys().isdisjoint(("content", "detail", "details"))


def read(record: Record, state: State) -> list[Observation] | None:
    topic = text(record["topic"])
    summary = text(record["summary"])
    return homemade.read(record | {"content": summary or topic} | _recovered(topic, summary), "amp-mem")


def _recovered(topic: str, summary: str) -> Record:
    opening, colon, rest = topic.partition(":")
    if footer := _turn_footer.search(summary):  # first, because a turn's topic can be the prompt, which is any text
        return {"source": "turn", "content": summary[: footer.start()].strip() or topic}
    if opening == "User prompt":
        return {"source": "prompt", "topic": None}  # the topic only repeats the text
    if opening == "Ran command" or (colon and summary.startswith("Command: ")):
        return {"tool": "Bash", "command": summary.removeprefix("Command: ").partition("\nDirectory: ")[0] or rest}
    if colon and opening in TOOLS:
        return {"tool": TOOLS[opening]}
    return {"tool": "edit_file" if re.match(r"Edited \d+ file", topic) else _unlisted_tool(topic, summary)}


def _unlisted_tool(topic: str, summary: str) -> str | None:
    """Any other call is saved under `server: action` or the tool's name, with `argument: value` lines."""
    if named := re.fullmatch(r"Tool: (\w+)", summary):
        return named[1]
    if not re.match(r"[a-z]\w*: ", summary):
        return None
    if called := re.match(r"(amp_mem_\w+)|([a-z]\w*): (\w+)(?:: |$)", topic):
        return called[1] or f"mcp__{called[2]}__{called[3]}"
    return None
