"""Codex's history.jsonl: every prompt, with no project."""

from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, text
from kb_distill.records.observations import Observation

KEYS = {"sessionid", "ts", "text"}


def matches(record: Record) -> bool:
    return record.keys() == KEYS


def read(record: Record, state: State) -> list[Observation]:
    typed = text(record["text"])
    if typed.startswith("!"):  # a shell line
        return []
    return stamp(prompt(typed), "codex-history", ts=record["ts"], session=record["sessionid"])
