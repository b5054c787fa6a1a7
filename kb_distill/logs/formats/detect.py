"""Hands each record to the reader that knows its shape. Names tell nothing: unrelated logs share them."""

from collections.abc import Mapping
from typing import Protocol

from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, fold, text
from kb_distill.logs.formats import (
    amp_mem,
    antigravity,
    captured,
    claude_history,
    claude_hook,
    claude_mem,
    claude_transcript,
    codex_history,
    codex_rollout,
    copilot,
    copilot_chat,
    cursor,
    ecc,
    engram,
    gemini,
    homemade,
    homunculus,
    mcp_memory,
    mem0,
    native,
    pi,
)
from kb_distill.logs.formats.claude_lines import Line
from kb_distill.logs.formats.exports import is_export
from kb_distill.records.observations import Observation


class Reader(Protocol):
    """A module of this package."""

    def matches(self, record: Record) -> bool: ...

    def read(self, record: Record, state: State) -> list[Observation] | None: ...


# The first that matches reads the record.
READERS: tuple[Reader, ...] = (
    claude_transcript,
    codex_rollout,
    captured,
    claude_hook,
    claude_history,
    codex_history,
    ecc,
    homunculus,
    claude_mem,
    engram,
    amp_mem,
    mcp_memory,
    mem0,
    copilot,
    copilot_chat,
    cursor,
    antigravity,
    gemini,
    pi,
)
# Most of these agents' lines could be anyone's. Once one line has told whose log it is, its reader gets them too.
AGENT_READERS: dict[str, Reader] = {
    copilot.FORMAT: copilot,
    copilot_chat.FORMAT: copilot_chat,
    cursor.FORMAT: cursor,
    gemini.FORMAT: gemini,
    pi.FORMAT: pi,
}


def read_record(record: object, state: State, fields: Mapping[str, str]) -> list[Observation] | None:
    """What one JSON value says: nothing if it is bookkeeping, None if no reader knows its shape.

    Pass the same state for all records of a log, and `finish` it after the last.
    """
    if type(record) is Line:
        return claude_transcript.read_line(record, state)
    if type(record) is not dict:
        return None
    folded = fold(record)
    if not state.conversation and native.matches(folded):
        return native.read(homemade.mapped(folded, fields) if fields else folded)
    for reader in READERS:
        if reader.matches(folded):
            return reader.read(folded, state)
    agent = state.conversation and AGENT_READERS.get(state.conversation.format)
    if agent and (found := agent.read(folded, state)) is not None:
        return found
    return _read_unclaimed(folded, state, fields)


def _read_unclaimed(record: Record, state: State, fields: Mapping[str, str]) -> list[Observation] | None:
    ours = homemade.mapped(record, fields)
    if text(ours.get("source")).lower() in native.SOURCES and ("content" in record or "tool" in record):
        return homemade.read(ours, "native")
    if ours.get("content") is not record.get("content"):  # the user's mapping has found a text
        return homemade.read(ours)
    if codex_rollout.is_bare(state):
        return codex_rollout.read_bare(record, state)
    if state.conversation or "parentuuid" in record:
        # A new kind of line in an agent's own log is no saved memory, whatever its keys are called.
        return [] if _is_marker(record) else None
    found = None if is_export(record) else homemade.read(ours)
    if found is not None:
        return found
    is_bookkeeping = not record or ("sessionid" in record and _is_marker(record))
    return [] if is_bookkeeping else None


def _is_marker(record: Record) -> bool:
    """Agents gain kinds of line with most releases. One that holds no sentence can be passed over."""
    if "type" not in record or not record.keys().isdisjoint(("message", *homemade.WHOLE_TEXTS)):
        return False
    values: list[object] = list(record.values())
    for value in values:
        if type(value) is str and (" " in value or not value.isascii()):
            return False
        if type(value) is dict:
            values += value.values()
        elif type(value) is list:
            values += value
    return True
