"""Claude Code's history.jsonl: every prompt, as it was typed."""

import re

from msgspec.structs import replace

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.pastes import PLACEHOLDER, marked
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
    pastes = record.get("pastedcontents")
    found = prompt(_expanded(typed, pastes, mark=False))
    if found and pastes:
        found = [replace(said, as_logged=found[0]) for said in prompt(_expanded(typed, pastes, mark=True))]
    return stamp(
        found,
        "claude-history",
        ts=record["timestamp"],
        session=record.get("sessionid"),
        project=record.get("project"),
    )


def _expanded(typed: str, pastes: object, mark: bool) -> str:
    unused = fold(pastes)

    def pasted(placeholder: re.Match[str]) -> str:
        content = fold(unused.pop(placeholder["number"], None)).get("content")
        if type(content) is not str:
            return placeholder[0]
        return marked(content, placeholder["number"]) if mark and placeholder["kind"] == "Pasted" else content

    return text(PLACEHOLDER.sub(pasted, typed))
