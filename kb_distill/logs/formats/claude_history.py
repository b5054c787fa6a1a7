"""Claude Code's history.jsonl: every prompt, as it was typed."""

import re

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, fold, text
from kb_distill.records.observations import Observation


def matches(record: Record) -> bool:
    return "display" in record and "timestamp" in record


def read(record: Record, state: State) -> list[Observation]:
    typed = text(record["display"])
    if typed.startswith("!"):  # a shell line
        return []
    pastes = fold(record.get("pastedcontents"))

    def pasted(placeholder: re.Match[str]) -> str:
        content = fold(pastes.pop(placeholder[1], None)).get("content")
        return content if type(content) is str else placeholder[0]

    whole = text(re.sub(r"\[(?:Pasted|\.\.\.Truncated) text #(\d+)(?: \+\d+ lines)?(?:\.\.\.)?\]", pasted, typed))
    return stamp(
        prompt(whole),
        "claude-history",
        ts=record["timestamp"],
        session=record.get("sessionid"),
        project=record.get("project"),
    )
